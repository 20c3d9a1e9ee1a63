"""What one clause asserts."""

from typing import NamedTuple

from memories.rules.claims.segments import Words

FRAME = "frame"


class Claim(NamedTuple):
    subject: Words
    attribute: Words
    value: Words = ()
    # Values of different kinds do not compete: a car is both red and a Toyota.
    kind: str = ""
    negated: bool = False
    # Words that make no conflict but that a repeat must share.
    nuance: Words = ()
    announces_change: bool = False
    # Whether it is read surely enough to overwrite, or be overwritten, without review.
    certain: bool = False

    @property
    def path(self) -> Words:
        """Joined, so that 项目的预算 and 项目预算 agree without knowing where the subject ends."""
        return self.subject + self.attribute

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.path, self.value, self.kind, self.negated, self.nuance
