"""What mem0's `get_all` returns, saved as JSON."""

from collections.abc import Iterable, Iterator
from typing import Any

from memories.transfer.readers import times
from memories.transfer.readers.json_entries import Entry
from memories.transfer.readers.loose import fields_of, id_of, present, text_of
from memories.transfer.records import Options, Record, Skipped, Statement

_ATTRIBUTES = ("agent_id", "app_id", "run_id", "categories")


def recognises(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("memory"), str)


def records(entries: Iterable[Entry], options: Options) -> Iterator[Record]:
    for place, value in entries:
        row = fields_of(value)
        if "memory" not in row:
            yield Skipped(place, "malformed")
        elif row.get("replaced_by"):
            yield Skipped(place, "replaced")
        elif not text_of(row["memory"]).strip():
            yield Skipped(place, "no_content")
        else:
            yield Statement(place, id_of(row.get("id")), _fields(row, options, place))


def _fields(row: dict[str, Any], options: Options, place: str) -> dict[str, Any]:
    # mem0 rewrites a memory in place, so its text dates from the last update.
    written, expiry = row.get("updated_at") or row.get("created_at"), row.get("expiration_date")
    named = present({name: row.get(name) for name in _ATTRIBUTES})
    return present(
        {
            "content": row["memory"].strip(),
            "owner_id": id_of(row.get("user_id")) or row.get("user_id"),
            "occurred_at": times.moment(written, options, place) or written,
            "expires_at": times.moment(expiry, options, place) or expiry,
            "attributes": {**fields_of(row.get("metadata")), **named},
        }
    )
