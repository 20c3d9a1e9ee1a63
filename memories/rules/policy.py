"""A namespace's policy. Only what an admin changed is stored; the rest are these defaults."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from memories.rules.fields import Fraction, Key, Seconds
from memories.rules.vocabulary import MemoryType, Weights

Days = Annotated[int, Field(strict=True, ge=0, le=3650)]


class Policy(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    mode: Literal["auto", "review_all", "read_only"] = "auto"
    hold_below: Fraction = 0.8
    """A write with less confidence is held."""
    supersede_from: Fraction = 0.9
    """A write needs this much confidence to replace a value unreviewed."""
    heavy_use_days: Annotated[Days, Field(ge=1)] = 3
    """A value that answered queries on this many days of the window needs two sources to change."""
    heavy_use_window_days: Days = 7
    hold_days: Annotated[Days, Field(ge=1)] = 30
    """An undecided hold lapses after this many days."""
    grace_days: Days = 30
    """A deleted or expired memory is purged after this many days."""
    protected_keys: Annotated[tuple[Key, ...], Field(max_length=1000)] = ("account.tier",)
    """Keys that only a host key sets unreviewed. `*` matches anything."""
    ttls: dict[MemoryType, Seconds] = {}
    """Seconds that a memory of each type lives when its write names no expiry."""
    weights: Weights = Weights()

    def protects(self, key: str) -> bool:
        return bool(key) and any(fnmatchcase(key, pattern) for pattern in self.protected_keys)
