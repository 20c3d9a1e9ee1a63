"""Claude's conversations.json and memories.json."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from memories.transfer.readers import markdown
from memories.transfer.readers.dialogue import Turn, conversation, words
from memories.transfer.readers.json_entries import Entry
from memories.transfer.readers.loose import fields_of, list_of, text_of
from memories.transfer.records import Options, Record, Skipped


def recognises(fields: dict[str, Any]) -> bool:
    return "chat_messages" in fields or _is_memory(fields)


def records(entries: Iterable[Entry], options: Options) -> Iterator[Record]:
    for number, entry in enumerate(entries, 1):
        place, fields = f"conversation {number}", fields_of(entry.value)
        if _is_memory(fields):
            yield from _memories(entry.place, fields)
        elif recognises(fields):
            turns = (_turn(fields_of(message)) for message in list_of(fields["chat_messages"]))
            yield conversation(place, fields.get("uuid"), turns, options, fields.get("created_at"))
        else:
            yield Skipped(place, "malformed")


def _is_memory(fields: dict[str, Any]) -> bool:
    return "conversations_memory" in fields or "project_memories" in fields


def _turn(message: dict[str, Any]) -> Turn:
    # `text` also holds the model's thinking and stand-ins for tool calls.
    text = words(message.get("content") or message.get("text"))
    if not text and message.get("sender") == "human":
        text = text_of(message.get("text"))
    return Turn(message.get("sender"), text, message.get("uuid"), message.get("created_at"))


def _memories(place: str, fields: dict[str, Any]) -> Iterator[Record]:
    for record in markdown.read(text_of(fields.get("conversations_memory"))).records:
        yield replace(record, place=f"{place}, {record.place}")
    for number, (id, text) in enumerate(fields_of(fields.get("project_memories")).items(), 1):
        for record in markdown.read(text_of(text), {"project": id}).records:
            yield replace(record, place=f"{place}, project {number}, {record.place}")
