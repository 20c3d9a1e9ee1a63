"""What is asked of a language model, and how its answers are read. `evidence` judges them."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Annotated, Any

import orjson
from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, OnErrorOmit, TypeAdapter

from memories.errors import Unavailable
from memories.inputs import Input
from memories.providers.language_model import Ask
from memories.rules.fields import Content
from memories.rules.screening import Placeholders
from memories.rules.screening.bare_values import answers
from memories.rules.vocabulary import MemoryType
from memories.understanding.candidates import Candidate, Turn
from memories.understanding.evidence import Claimed, substantiated
from memories.understanding.gist import gist
from memories.understanding.replies import answer_in

#: A longer turn is cut to its weightiest sentences.
USER_LENGTH = 4_000
ASSISTANT_LENGTH = 800
SUMMARY_LENGTH = 1_500
MOST_MEMORIES = 50


def _object(**properties: Any) -> dict[str, Any]:
    """OpenAI's strict mode wants every field required, and no others allowed."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


_STRING, _NUMBER = {"type": "string"}, {"type": "number"}
_MEMORY = _object(
    quote=_STRING,
    content=_STRING,
    type={"type": "string", "enum": list(MemoryType)},
    key={"type": ["string", "null"]},
    attributes={"type": "array", "maxItems": 8, "items": _object(name=_STRING, value=_STRING)},
    importance=_NUMBER,
    confidence=_NUMBER,
    should_store={"type": "boolean"},
)
MEMORIES_SCHEMA = _object(memories={"type": "array", "items": _MEMORY})
SUMMARY_SCHEMA = _object(summary=_STRING)


def _as_mapping(attributes: Any) -> dict[str, str]:
    with suppress(AttributeError, KeyError, TypeError):
        if isinstance(attributes, list):
            attributes = {pair["name"]: pair["value"] for pair in attributes}
        return {str(name): str(value) for name, value in attributes.items()}
    return {}


class _Proposed(Input):
    model_config = ConfigDict(extra="ignore")

    quote: str
    content: Content
    type: str = Field("fact", validation_alias=AliasChoices("type", "memory_type"))
    key: str | None = None
    attributes: Annotated[dict[str, str], BeforeValidator(_as_mapping)] = {}
    importance: float = 0.5
    confidence: float = 0.85
    should_store: bool = True


_WELL_FORMED = TypeAdapter(list[OnErrorOmit[_Proposed]])


def extract(
    ask: Ask,
    turns: Sequence[Turn],
    *,
    keys: Sequence[str],
    related: Sequence[tuple[str, str]],
    guidance: str,
) -> list[Candidate]:
    """`related` gives the key and the content of some memories."""
    placeholders = Placeholders()
    material = {
        "keys": [placeholders.hide(key) for key in keys],
        "memories": [
            {"key": placeholders.hide(key) or None, "content": placeholders.hide(content, key)}
            for key, content in related
        ],
        "turns": _shown(turns, placeholders),
    }
    instructions = _prompt("extract")
    if guidance:
        instructions += f"\nGuidance from the administrator:\n{guidance}\n"
    reply = ask(instructions, orjson.dumps(material).decode(), MEMORIES_SCHEMA)
    if reply.startswith("["):
        reply = f'{{"memories": {reply}}}'

    items = answer_in(reply, "memories", list)[:MOST_MEMORIES]
    items = [item for item in items if not _is_declined(item)]
    proposed = [item for item in _WELL_FORMED.validate_python(items) if item.quote != "..."]
    if items and not proposed:
        raise Unavailable("None of the model's memories has the fields that were asked for.")
    claims = filter(None, (_unveiled(item, placeholders) for item in proposed if item.should_store))
    return list(filter(None, (substantiated(claimed, turns) for claimed in claims)))


def summarize(ask: Ask, summary: str, turns: Sequence[Turn]) -> str:
    placeholders = Placeholders()
    material = {"summary": placeholders.hide(summary), "turns": _shown(turns, placeholders)}
    reply = ask(_prompt("summarize"), orjson.dumps(material).decode(), SUMMARY_SCHEMA)
    written = placeholders.restore(answer_in(reply, "summary", str).replace("\x00", ""))
    if not (written and written.strip(". ")):
        raise Unavailable("The model's summary is of no use.")
    return gist(written, SUMMARY_LENGTH)


def shown_length(turn: Turn) -> int:
    return min(len(turn.text), USER_LENGTH if turn.by_user else ASSISTANT_LENGTH)


def _prompt(name: str) -> str:
    return files(__package__).joinpath(f"prompts/{name}.md").read_text("utf-8")


def _shown(turns: Sequence[Turn], placeholders: Placeholders) -> list[dict[str, Any]]:
    shown, before = [], ""
    for turn in turns:
        # Hidden before it is cut, which could part a value from its label.
        text = placeholders.hide(turn.text, answers(turn.text, before))
        text = gist(text, USER_LENGTH if turn.by_user else ASSISTANT_LENGTH)
        speaker = {"speaker": placeholders.hide(turn.speaker)} if turn.speaker else {}
        role = "user" if turn.by_user else "assistant"
        shown.append({"role": role, **speaker, "text": text, "new": turn.new})
        before = turn.text
    return shown


def _is_declined(item: Any) -> bool:
    return isinstance(item, dict) and item.get("should_store") is False


def _unveiled(item: _Proposed, placeholders: Placeholders) -> Claimed | None:
    quote, content = placeholders.restore(item.quote), placeholders.restore(item.content)
    if quote is None or content is None:
        return None
    attributes = {
        name: placeholders.restore(value) or "" for name, value in item.attributes.items()
    }
    return Claimed(
        quote, content, item.type, item.key or "", attributes, item.importance, item.confidence
    )
