"""Reads recall sets: NAME.memories.jsonl, NAME.questions.jsonl and off-topic.txt beside them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import orjson
from pydantic import ConfigDict, Field, model_validator

from memories.errors import Invalid
from memories.inputs import Input
from memories.rules.fields import Content, Key, Moment
from memories.rules.vocabulary import MemoryType

SAMPLE = Path(__file__).parent / "sample"
MEMORIES, QUESTIONS, OFF_TOPIC = ".memories.jsonl", ".questions.jsonl", "off-topic.txt"
CONVERSATIONS = ".conversations.jsonl"


class Line(Input):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, str_strip_whitespace=True)


class Row(Line):
    owner: Annotated[str, Field(min_length=1)]


class Statement(Row):
    id: str
    content: Content
    occurred_at: Moment | None = None
    key: Key | None = None
    memory_type: MemoryType | None = None

    def as_write(self) -> dict[str, Any]:
        day = self.occurred_at.date().isoformat() if self.occurred_at else "undated"
        return {
            "owner_id": self.owner,
            "content": self.content,
            "memory_type": self.memory_type or (MemoryType.FACT if self.key else MemoryType.EVENT),
            "key": self.key,
            "occurred_at": self.occurred_at and self.occurred_at.isoformat(),
            "source": {"session_id": day},
        }


class Probe(Row):
    query: Content
    expected: list[str] = Field(default_factory=list)
    #: Ids that would mislead if they came back.
    wrong: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _asserts_something(self) -> Self:
        if not (self.expected or self.wrong):
            raise Invalid("is required, unless `wrong` names a memory", field="expected")
        return self


R = TypeVar("R", bound=Line)


@dataclass(frozen=True)
class EvaluationSet:
    name: str
    statements: list[Statement]
    probes: list[Probe]
    off_topic: list[str]


def read_sets(path: Path) -> list[EvaluationSet]:
    """All the sets in a folder, or the one named by either of its files or their common stem."""
    if path.is_dir():
        stems = [str(file).removesuffix(MEMORIES) for file in sorted(path.glob(f"*{MEMORIES}"))]
        if not (stems or any(path.glob(f"*{CONVERSATIONS}"))):
            raise Invalid(f"{path} holds no file named NAME{MEMORIES} or NAME{CONVERSATIONS}")
    elif path.name.endswith(CONVERSATIONS):
        stems = []
    else:
        stems = [str(path).removesuffix(MEMORIES).removesuffix(QUESTIONS)]
    return [read_set(stem) for stem in stems]


def read_set(stem: str) -> EvaluationSet:
    owners: dict[str, str] = {}
    statements = []
    for place, statement in rows(Path(stem + MEMORIES), Statement):
        if statement.id in owners:
            raise Invalid(f"{place}: the id {statement.id} is used twice")
        owners[statement.id] = statement.owner
        statements.append(statement)

    probes = []
    for place, probe in rows(Path(stem + QUESTIONS), Probe):
        for named in (*probe.expected, *probe.wrong):
            if named not in owners:
                raise Invalid(f"{place}: no memory has the id {named}")
            if named in probe.expected and owners[named] != probe.owner:
                raise Invalid(f"{place}: {named} belongs to {owners[named]}, not {probe.owner}")
        probes.append(probe)
    if not probes:
        raise Invalid(f"{stem}{QUESTIONS} holds no questions")

    beside = Path(stem).with_name(OFF_TOPIC)
    off_topic = [line for _, line in _lines(beside)] if beside.exists() else []
    return EvaluationSet(Path(stem).name, statements, probes, off_topic)


def rows(file: Path, model: type[R]) -> Iterator[tuple[str, R]]:
    for place, line in _lines(file):
        try:
            yield place, model.parse(orjson.loads(line))
        except orjson.JSONDecodeError as error:
            raise Invalid(f"{place}: is not one JSON object ({error.msg})") from None
        except Invalid as error:
            raise Invalid(f"{place}: {error}") from None


def _lines(file: Path) -> list[tuple[str, str]]:
    try:
        lines = file.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise Invalid(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Invalid(f"{file} is not UTF-8: save it in that encoding") from None
    return [(f"{file}, line {n}", line.strip()) for n, line in enumerate(lines, 1) if line.strip()]
