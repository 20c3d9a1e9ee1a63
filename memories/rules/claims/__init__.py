"""How a new statement relates to an old one, judged from their words alone."""

from dataclasses import dataclass
from enum import StrEnum

from memories.language.spelling import fold


class Relation(StrEnum):
    UNRELATED = "unrelated"
    REPEAT = "repeat"
    CONFLICT = "conflict"
    CHANGE = "change"


@dataclass(frozen=True, slots=True)
class Reading:
    topic: str
    words: tuple[str, ...]


def read(text: str) -> Reading:
    return Reading("", tuple(fold(text).split()))


def relate(new: Reading, old: Reading) -> Relation:
    return Relation.REPEAT if new.words == old.words else Relation.UNRELATED
