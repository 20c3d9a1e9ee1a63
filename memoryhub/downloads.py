"""Exports and uploaded files as responses, for the API and the screens alike."""

from uuid import UUID

from django.http import FileResponse, StreamingHttpResponse

from audit.actors import Actor
from memories.actions.imports.control import open_file
from memories.transfer.export import ExportRequest, export

JSON_LINES, BYTES = "application/jsonl", "application/octet-stream"


def exported(actor: Actor, asked: ExportRequest) -> StreamingHttpResponse:
    disposition = {"Content-Disposition": 'attachment; filename="memories.jsonl"'}
    return StreamingHttpResponse(export(actor, asked), JSON_LINES, headers=disposition)


def original(actor: Actor, import_id: UUID) -> FileResponse:
    name, file = open_file(actor, import_id)
    return FileResponse(file, as_attachment=True, filename=name or "upload", content_type=BYTES)
