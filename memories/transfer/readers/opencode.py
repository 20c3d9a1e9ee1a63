"""A session as `opencode export` prints it."""

from collections.abc import Iterable, Iterator
from typing import Any

from memories.transfer.readers.dialogue import Turn, conversation
from memories.transfer.readers.json_entries import Entry
from memories.transfer.readers.loose import fields_of, list_of, text_of
from memories.transfer.records import Options, Record, Skipped


def recognises(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("info"), dict) and isinstance(fields.get("messages"), list)


def records(entries: Iterable[Entry], options: Options) -> Iterator[Record]:
    for number, entry in enumerate(entries, 1):
        place, session = f"conversation {number}", fields_of(entry.value)
        if recognises(session):
            info = session["info"]
            turns = (_turn(fields_of(message)) for message in session["messages"])
            yield conversation(place, info.get("id"), turns, options, _created(info))
        else:
            yield Skipped(place, "malformed")


def _turn(message: dict[str, Any]) -> Turn:
    info = fields_of(message.get("info"))
    texts: list[str] = []
    changed: list[str] = []
    for part in map(fields_of, list_of(message.get("parts"))):
        if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored")):
            texts.append(text_of(part.get("text")))
        elif part.get("type") == "patch":
            changed += filter(None, map(text_of, list_of(part.get("files"))))
    if changed:
        texts.append(f"Changed files: {', '.join(dict.fromkeys(changed))}")
    return Turn(info.get("role"), "\n".join(texts), info.get("id"), _created(info))


def _created(info: dict[str, Any]) -> Any:
    return fields_of(info.get("time")).get("created")
