"""What is asked of a language model, and how its answers are read. `evidence` judges them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files
from time import monotonic
from typing import Annotated, Any

import orjson
from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, OnErrorOmit, TypeAdapter

from memories.errors import CutOff, Declined, Unavailable
from memories.index.conflict_candidates import ConflictCandidate
from memories.inputs import Input
from memories.providers.language_model import Ask
from memories.rules.fields import Text
from memories.rules.screening import Placeholders
from memories.rules.screening.bare_values import answers
from memories.rules.vocabulary import MemoryType
from memories.understanding import local_reader
from memories.understanding.evidence import Claimed, checked
from memories.understanding.findings import Candidate, Finding, Turn
from memories.understanding.gist import gist
from memories.understanding.known import LENGTH
from memories.understanding.local_reader import ReadTurn, Use
from memories.understanding.replies import answer_in

#: The most characters of one turn that a call shows.
USER_LENGTH = 4_000
ASSISTANT_LENGTH = 800
SUMMARY_LENGTH = 1_500
#: No further call is begun after this long, so that the job stays within its lease.
CALLING_SECONDS = 45


def _object(**properties: Any) -> dict[str, Any]:
    """OpenAI's strict mode wants every field required, and no others allowed."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


_STRING, _NUMBER = {"type": "string"}, {"type": "number"}
_MEMORY = _object(
    quote=_STRING,
    action={"type": "string", "enum": ["add", "replace", "end", "forget"]},
    numbers={"type": "array", "items": {"type": "integer"}},
    about={"type": ["string", "null"]},
    content=_STRING,
    type={"type": "string", "enum": list(MemoryType)},
    key={"type": ["string", "null"]},
    attributes={"type": "array", "maxItems": 8, "items": _object(name=_STRING, value=_STRING)},
    importance=_NUMBER,
    confidence=_NUMBER,
)
MEMORIES_SCHEMA = _object(memories={"type": "array", "items": _MEMORY})
SUMMARY_SCHEMA = _object(summary=_STRING)


def _as_mapping(attributes: Any) -> dict[str, str]:
    with suppress(AttributeError, KeyError, TypeError):
        if isinstance(attributes, list):
            attributes = {pair["name"]: pair["value"] for pair in attributes}
        return {str(name): str(value) for name, value in attributes.items()}
    return {}


def _as_list(numbers: Any) -> list[Any]:
    return numbers if isinstance(numbers, list) else [numbers]


class _Proposed(Input):
    model_config = ConfigDict(extra="ignore")

    quote: str
    action: str = "add"
    numbers: Annotated[list[OnErrorOmit[int]], BeforeValidator(_as_list)] = []
    about: str | None = None
    content: Text = ""
    type: str = Field("fact", validation_alias=AliasChoices("type", "memory_type"))
    key: str | None = None
    attributes: Annotated[dict[str, str], BeforeValidator(_as_mapping)] = {}
    importance: float = 0.5
    confidence: float = 0.85


_WELL_FORMED = TypeAdapter(list[OnErrorOmit[_Proposed]])


def read(
    ask: Ask,
    turns: Sequence[Turn],
    read_turns: Sequence[ReadTurn],
    *,
    keys: Sequence[str],
    related: Sequence[ConflictCandidate],
    guidance: str,
) -> list[Finding]:
    """`read_turns` are the user's new turns, as the local reader has marked them."""
    return _Calls(ask, guidance, monotonic() + CALLING_SECONDS).read(
        turns, read_turns, keys, related
    )


@dataclass(frozen=True)
class _Calls:
    """Usually one call. It takes more for a long turn, a flagged one, or a cut-off reply."""

    ask: Ask
    guidance: str
    deadline: float

    def read(
        self,
        turns: Sequence[Turn],
        read_turns: Sequence[ReadTurn],
        keys: Sequence[str],
        related: Sequence[ConflictCandidate],
    ) -> list[Finding]:
        try:
            return self._whole(turns, read_turns, keys, related)
        except CutOff:
            if len(read_turns) == 1:
                raise
        except Declined:
            # The flagged words may be in a memory or an earlier turn, so go on without those.
            if len(read_turns) == 1 and (keys or related or len(turns) > 1):
                return self.read([read_turns[0].turn], read_turns, [], [])
            if len(read_turns) == 1:
                return _read_locally(read_turns)
            keys, related = [], []
        middle = len(read_turns) // 2
        halves = (read_turns[:middle], read_turns[middle:])
        return [each for half in halves for each in self.read(_turns_of(half), half, keys, related)]

    def _whole(
        self,
        turns: Sequence[Turn],
        read_turns: Sequence[ReadTurn],
        keys: Sequence[str],
        related: Sequence[ConflictCandidate],
    ) -> list[Finding]:
        pieces = {id(each.turn): _pieces(each) for each in read_turns}
        found: list[Finding] = []
        for number in range(max(map(len, pieces.values()))):
            if monotonic() > self.deadline:
                return _read_locally(read_turns)
            shown = [
                piece
                for turn in turns
                for piece in (
                    pieces[id(turn)][number : number + 1] if id(turn) in pieces else [turn]
                )
            ]
            claims = _ask(self.ask, shown, keys, related, self.guidance)
            found += (
                checked(claimed, read_turns, guided=bool(self.guidance)) for claimed in claims
            )
        return found


def _turns_of(read_turns: Sequence[ReadTurn]) -> list[Turn]:
    """The user's turns, each behind the assistant's turn that it follows."""
    turns = []
    for each in read_turns:
        turns += [Turn(False, each.prompt, each.turn.at)] if each.prompt else []
        turns.append(each.turn)
    return turns


def _read_locally(read_turns: Sequence[ReadTurn]) -> list[Finding]:
    found = (each for read in read_turns for each in local_reader.findings(read))
    return [each for each in found if isinstance(each, Candidate)]


def _ask(
    ask: Ask,
    turns: Sequence[Turn],
    keys: Sequence[str],
    related: Sequence[ConflictCandidate],
    guidance: str,
) -> list[Claimed]:
    placeholders = Placeholders()
    material = {
        "date": turns[-1].at.date(),
        "keys": [placeholders.hide(key) for key in keys],
        "memories": [
            {
                "number": number,
                "key": placeholders.hide(memory.key) or None,
                "content": placeholders.hide(memory.content, memory.key)[:LENGTH],
            }
            for number, memory in enumerate(related, 1)
        ],
        "turns": _shown(turns, placeholders),
    }
    instructions = _prompt("extract")
    if guidance:
        instructions += f"\nGuidance from the administrator:\n{guidance}\n"
    reply = ask(instructions, orjson.dumps(material).decode(), MEMORIES_SCHEMA)
    items = answer_in(reply, "memories", list)
    proposed = [item for item in _WELL_FORMED.validate_python(items) if item.quote != "..."]
    if items and not proposed:
        raise Unavailable("None of the model's memories has the fields that were asked for.")
    return list(filter(None, (_claimed(item, placeholders, related) for item in proposed)))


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


def _pieces(read: ReadTurn) -> list[Turn]:
    """A turn as the model is shown it: without asides and others' words, in parts if it is long."""
    turn, long = read.turn, len(read.turn.text) > USER_LENGTH
    if not (long or read.set_aside or any(run[0].use == Use.ASIDE for run in read.runs)):
        return [turn]
    pieces = [""]
    for run in read.runs:
        # Most of a very long turn is pasted material, which is not worth paying a model to read.
        if run[0].use == Use.ASIDE or (long and run[0].use == Use.NOTHING):
            continue
        words = turn.text[run[0].start : run[-1].end]
        # Placeholders can be longer than the values that they stand for.
        if len(pieces[-1]) + len(words) > USER_LENGTH * 3 // 4:
            pieces.append("")
        pieces[-1] += f"{words} "
    return [replace(turn, text=piece.strip() or "[…]") for piece in pieces]


def _claimed(
    item: _Proposed, placeholders: Placeholders, related: Sequence[ConflictCandidate]
) -> Claimed | None:
    quote, content = (
        placeholders.restore(item.quote),
        placeholders.restore(item.content or item.quote),
    )
    if quote is None or content is None:
        return None
    action = item.action.casefold()
    numbers = () if action == "add" else (n for n in item.numbers if 0 < n <= len(related))
    return Claimed(
        quote=quote,
        content=content,
        memory_type=item.type,
        key=item.key or "",
        attributes={name: placeholders.restore(v) or "" for name, v in item.attributes.items()},
        importance=item.importance,
        confidence=item.confidence,
        changes=tuple(related[number - 1].id for number in numbers),
        forgets=action == "forget",
        about=item.about or "",
    )
