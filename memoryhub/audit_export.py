"""The audit log as a file, streamed, for the API and the screen alike."""

import csv
import io
from collections.abc import Iterator, Mapping
from typing import Any

import orjson
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from audit import log
from audit.actors import Actor
from audit.events import Event
from audit.models import Entry
from audit.search import EntryFilter
from memories import access
from memories.access import Permission
from memories.actions.seals import export_sealed
from memories.directory import Directory
from memories.errors import Invalid
from memories.pages import attachment
from memories.tenancy import tenant

CHUNK = 5_000
COLUMNS = (
    *("id", "at", "event", "actor_kind", "actor_id", "actor_name", "owner_ref", "namespace"),
    *("memory_id", "version", "details"),
)
TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}

_STORED = [f.attname for f in Entry._meta.concrete_fields if f.attname != "organization_id"]
# A spreadsheet would run a cell that starts with one of these.
_FORMULA = tuple("=+-@\t\r\n＝＋－＠")

Rows = list[dict[str, Any]]


def export_log(actor: Actor, filters: Mapping[str, Any], kind: str) -> StreamingHttpResponse:
    """Oldest first, up to the entry that records this export. Owners stay nameless."""
    access.require(actor, Permission.AUDIT)
    with tenant(actor.organization_id):
        found = EntryFilter(filters, actor, Directory(actor))
        for field, errors in found.errors.items():
            raise Invalid(errors[0], field=field)
        end = log.record(actor, Event.AUDIT_EXPORTED, format=kind).id
        entries = found.qs.filter(id__lte=end).order_by("id")
    chunks = _chunks(actor, entries)
    return _download(_as_csv(chunks) if kind == "csv" else _as_lines(chunks), "audit", kind)


def export_sealed_log(actor: Actor) -> StreamingHttpResponse:
    return _download(export_sealed(actor), "audit-sealed", "jsonl")


def _download(body: Iterator[bytes], name: str, kind: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(body, TYPES[kind], headers=attachment(f"{name}.{kind}"))


def _chunks(actor: Actor, entries: QuerySet[Entry]) -> Iterator[Rows]:
    last, directory = 0, Directory(actor)
    while True:
        with tenant(actor.organization_id):
            if not (rows := list(entries.filter(id__gt=last).values(*_STORED)[:CHUNK])):
                return
            names = directory.names(r["actor_id"] for r in rows if r["actor_kind"] != "owner")
            for row in rows:
                row["actor_name"] = names.get(row["actor_id"])
                row["namespace"] = directory.namespaces.get(row["namespace_id"])
        last = rows[-1]["id"]
        yield [{column: row[column] for column in COLUMNS} for row in rows]


def _as_lines(chunks: Iterator[Rows]) -> Iterator[bytes]:
    for rows in chunks:
        yield b"".join([orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows])


def _as_csv(chunks: Iterator[Rows]) -> Iterator[bytes]:
    # Without the mark, Excel does not read UTF-8.
    yield (",".join(COLUMNS) + "\r\n").encode("utf-8-sig")
    for rows in chunks:
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_ALL)
        for row in rows:
            row |= {"at": row["at"].isoformat(), "details": orjson.dumps(row["details"]).decode()}
            writer.writerow(map(_inert, row.values()))
        yield text.getvalue().encode()


def _inert(cell: Any) -> Any:
    runs = isinstance(cell, str) and (
        cell.startswith(_FORMULA) or cell.lstrip().startswith(_FORMULA)
    )
    return f"'{cell}" if runs else cell
