"""ChatGPT's conversations.json. Each conversation is a tree, of which one branch was on screen."""

from collections.abc import Iterable, Iterator
from typing import Any

from memories.transfer.readers.dialogue import Turn, conversation
from memories.transfer.readers.json_entries import Entry
from memories.transfer.readers.loose import fields_of, list_of, text_of
from memories.transfer.records import Options, Record, Skipped


def recognises(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("mapping"), dict)


def records(entries: Iterable[Entry], options: Options) -> Iterator[Record]:
    for number, entry in enumerate(entries, 1):
        place, chat = f"conversation {number}", fields_of(entry.value)
        if chat.get("is_do_not_remember"):
            yield Skipped(place, "do_not_remember")
        elif not recognises(chat) or (branch := _branch(chat)) is None:
            yield Skipped(place, "malformed")
        else:
            id = chat.get("id") or chat.get("conversation_id")
            yield conversation(place, id, _turns(branch), options, chat.get("create_time"))


def _branch(chat: dict[str, Any]) -> dict[str, Any] | None:
    """The nodes from the current one up to the root, or None if they go round in a circle."""
    nodes = {id: fields_of(node) for id, node in chat["mapping"].items()}
    id = text_of(chat.get("current_node"))
    if id not in nodes:
        id = _newest_leaf(nodes)
    branch = {}
    while id in nodes:
        if id in branch:
            return None
        branch[id] = fields_of(nodes[id].get("message"))
        id = text_of(nodes[id].get("parent"))
    return branch


def _newest_leaf(nodes: dict[str, dict[str, Any]]) -> str:
    def written(id: str) -> float:
        time = fields_of(nodes[id].get("message")).get("create_time")
        return time if isinstance(time, int | float) else 0

    parents = {text_of(node.get("parent")) for node in nodes.values()}
    return max((id for id in reversed(nodes) if id not in parents), key=written, default="")


def _turns(branch: dict[str, Any]) -> Iterator[Turn]:
    for id, message in reversed(branch.items()):
        content, metadata = fields_of(message.get("content")), fields_of(message.get("metadata"))
        if (
            content.get("content_type") in ("text", "multimodal_text")
            and message.get("recipient") in ("all", None)
            and not metadata.get("is_visually_hidden_from_conversation")
        ):
            # Of the parts that are objects, a voice transcription has text and a picture has none.
            parts = list_of(content.get("parts"))
            texts = (text_of(part) or text_of(fields_of(part).get("text")) for part in parts)
            role = fields_of(message.get("author")).get("role")
            text = "\n".join(filter(None, texts))
            yield Turn(role, text, message.get("id") or id, message.get("create_time"))
