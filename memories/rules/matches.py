"""How a statement bears on another when no key says so. The words decide, within these bounds."""

from typing import Any, Protocol

from memories.rules import claims, repeats
from memories.rules.claims import Reading, Relation
from memories.rules.vocabulary import MemoryType

#: What one calls a fact, another calls a preference. Events never conflict.
DURABLE_TYPES = {MemoryType.FACT, MemoryType.PREFERENCE, MemoryType.CONSTRAINT}
OPPOSED = (Relation.CONFLICT, Relation.CHANGE)


class Said(Protocol):
    memory_type: Any
    key: Any
    attributes: Any

    @property
    def reading(self) -> Reading: ...


def match(new: Said, old: Said, *, guessed: bool = False) -> Relation:
    """With `guessed`, the new one's type, key and attributes are an extractor's, and say little."""
    same_type = new.memory_type == old.memory_type
    if not same_type and not {new.memory_type, old.memory_type} <= DURABLE_TYPES:
        return Relation.UNRELATED
    if guessed:
        return claims.relate(new.reading, old.reading)
    if not repeats.keys_agree(new.key, old.key):
        return Relation.UNRELATED
    relation = claims.relate(new.reading, old.reading)
    if relation == Relation.REPEAT:
        whole = same_type and repeats.adds_nothing(new.attributes, old.attributes)
        return relation if whole else Relation.UNRELATED
    return Relation.UNRELATED if _told_apart(new.attributes, old.attributes) else relation


def _told_apart(new: dict[str, Any], old: dict[str, Any]) -> bool:
    """Attributes that differ, such as two projects' names, make two subjects."""
    return any(name in old and old[name] != value for name, value in new.items())
