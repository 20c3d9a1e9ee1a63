"""The documents of a Hindsight export, each with the facts that were drawn from it."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.translation import gettext as _

from memories.errors import Invalid
from memories.rules.fields import MAX_QUOTE
from memories.transfer.readers import times
from memories.transfer.readers.json_entries import Entry
from memories.transfer.readers.loose import fields_of, id_of, list_of, present, text_of
from memories.transfer.records import Options, Record, Skipped, Statement


def recognises(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("facts"), list) and bool({"chunks", "original_text"} & {*fields})


def check_manifest(manifest: Any) -> None:
    if fields_of(manifest).get("schema_version") not in (1, "1"):
        raise Invalid(_("Only Hindsight exports with schema_version 1 can be read."))


def records(entries: Iterable[Entry], options: Options) -> Iterator[Record]:
    for place, value in entries:
        document = fields_of(value)
        if not recognises(document):
            yield Skipped(place, "malformed")
        elif not document["facts"]:
            yield Skipped(place, "no_content")
        else:
            yield from _facts(document, options, "" if place == "entry 1" else f"{place}, ")


def _facts(document: dict[str, Any], options: Options, within: str) -> Iterator[Record]:
    chunks = {
        id_of(chunk.get("chunk_index")): text_of(chunk.get("chunk_text"))[:MAX_QUOTE]
        for chunk in map(fields_of, list_of(document.get("chunks")))
    }
    id = id_of(document.get("id"))
    for number, fact in enumerate(map(fields_of, document["facts"]), 1):
        place = f"{within}fact {number}"
        if not (content := text_of(fact.get("text")).strip()):
            yield Skipped(place, "no_content")
            continue
        when = fact.get("occurred_start") or fact.get("mentioned_at")
        named = present({name: fact.get(name) for name in ("tags", "fact_type")})
        fields = {
            "content": content,
            "memory_type": "event" if fact.get("fact_type") == "experience" else None,
            "occurred_at": times.moment(when, options, place) or when,
            "attributes": {**fields_of(fact.get("metadata")), **named},
            "source": present({"text": chunks.get(id_of(fact.get("chunk_index")))}),
        }
        yield Statement(place, f"{id}#{number}" if id else "", present(fields))
