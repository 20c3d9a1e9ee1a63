"""The audit log, and who saw an owner's data, as files for the API and the screens alike."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any
from uuid import UUID

import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.http import StreamingHttpResponse

from audit import log
from audit.actors import Actor
from audit.events import Event
from audit.models import Entry
from audit.search import EntryFilter
from memories import access
from memories.access import Permission
from memories.actions.compliance.disclosures import disclosures
from memories.actions.compliance.seals import export_sealed
from memories.actions.directory import Directory
from memories.db.tenancy import tenant
from memories.errors import Invalid
from memories.ui.pages import attachment

CHUNK = 5_000
COLUMNS = (
    *("id", "at", "event", "actor_kind", "actor_id", "actor_name", "owner_ref", "namespace"),
    *("memory_id", "version", "details"),
)
DISCLOSURE_COLUMNS = (
    *("first_at", "last_at", "route", "actor_kind", "actor_id", "actor_name", "times", "memories"),
)
TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}

_text = partial(Cast, output_field=TextField())
#: `COLUMNS` without the actor's name. Ids come as text, since parsing them took most of the time.
_STORED = (
    *("id", "at", "event", "actor_kind", _text("actor_id"), _text("owner_ref"), "namespace_id"),
    *(_text("memory_id"), "version", _text("details")),
)
# A spreadsheet would run a cell that starts with one of these.
_FORMULA = tuple("=+-@\t\r\n＝＋－＠")

Rows = list[tuple[Any, ...]]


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


def export_disclosures(actor: Actor, filters: Mapping[str, Any]) -> StreamingHttpResponse:
    with tenant(actor.organization_id):
        found = disclosures(actor, filters)
        log.record(actor, Event.AUDIT_EXPORTED, format="csv", report="disclosures")
    rows = [
        (
            *(each.first_at.isoformat(), each.last_at.isoformat(), each.route, each.actor_kind),
            *(each.actor_id, _inert(each.actor_name), each.times, each.memories),
        )
        for each in found
    ]
    return _download(iter([_heading(DISCLOSURE_COLUMNS), _csv(rows)]), "disclosures", "csv")


def export_sealed_log(actor: Actor) -> StreamingHttpResponse:
    return _download(export_sealed(actor), "audit-sealed", "jsonl")


def _download(body: Iterator[bytes], name: str, kind: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(body, TYPES[kind], headers=attachment(f"{name}.{kind}"))


def _chunks(actor: Actor, entries: QuerySet[Entry]) -> Iterator[Rows]:
    last, directory = 0, Directory(actor)
    while True:
        with tenant(actor.organization_id):
            if not (rows := list(entries.filter(id__gt=last).values_list(*_STORED)[:CHUNK])):
                return
            known = directory.names(map(UUID, {r[4] for r in rows if r[4] and r[3] != "owner"}))
            names = {str(id): name for id, name in known.items()}
            spaces = directory.namespaces
        last = rows[-1][0]
        yield [(*row[:5], names.get(row[4]), row[5], spaces.get(row[6]), *row[7:]) for row in rows]


def _as_lines(chunks: Iterator[Rows]) -> Iterator[bytes]:
    for rows in chunks:
        entries = (zip(COLUMNS, (*row[:-1], orjson.loads(row[-1])), strict=True) for row in rows)
        yield b"".join([orjson.dumps(dict(e), option=orjson.OPT_APPEND_NEWLINE) for e in entries])


def _as_csv(chunks: Iterator[Rows]) -> Iterator[bytes]:
    yield _heading(COLUMNS)
    for rows in chunks:
        # Only an actor's name is free text. All else is an id, a code, a slug or a JSON object.
        yield _csv(
            (id, at.isoformat(), event, kind, actor, _inert(name), *rest)
            for id, at, event, kind, actor, name, *rest in rows
        )


def _heading(columns: Iterable[str]) -> bytes:
    # Without the mark, Excel does not read UTF-8.
    return (",".join(columns) + "\r\n").encode("utf-8-sig")


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def _inert(cell: str | None) -> str | None:
    runs = cell and (cell.startswith(_FORMULA) or cell.lstrip().startswith(_FORMULA))
    return f"'{cell}" if runs else cell
