"""Exports and uploaded files as responses, for the API and the screens alike."""

from uuid import UUID

from django.http import StreamingHttpResponse

from audit.actors import Actor
from memories.actions.export import ExportRequest, export
from memories.actions.imports.control import open_file
from memories.ui.pages import attachment

JSON_LINES, BYTES = "application/jsonl", "application/octet-stream"


def exported(actor: Actor, asked: ExportRequest) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        export(actor, asked), JSON_LINES, headers=attachment("memories.jsonl")
    )


def original(actor: Actor, import_id: UUID) -> StreamingHttpResponse:
    """By its length, a client can tell a download that an erasure cut short."""
    upload, blocks = open_file(actor, import_id)
    headers = attachment(upload.name or "upload") | {"Content-Length": str(upload.run.size)}
    return StreamingHttpResponse(blocks, BYTES, headers=headers)
