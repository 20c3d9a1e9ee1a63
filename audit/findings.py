"""The problems that verifying the audit log can find, and their messages."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.utils.translation import gettext as _

#: A verification stops once it has found this many.
MOST_PROBLEMS = 20


class Fault(StrEnum):
    CHANGED = "changed"
    MISSING = "missing"
    INSERTED = "inserted"
    REORDERED = "reordered"
    NO_CHECKPOINT = "no_checkpoint"
    FALSE_CHECKPOINT = "false_checkpoint"
    FALSE_SEAL = "false_seal"


@dataclass(frozen=True)
class Problem:
    fault: Fault
    #: The bad entry's id or, if the checkpoint itself is bad, the first id that it should cover.
    entry: int
    checkpoint: int

    def __str__(self) -> str:
        return {
            Fault.CHANGED: _("Entry %(entry)d has been changed, or swapped with another."),
            Fault.MISSING: _("Entry %(entry)d has been removed."),
            Fault.INSERTED: _("Entry %(entry)d has been inserted."),
            Fault.REORDERED: _("Entry %(entry)d is out of order."),
            Fault.NO_CHECKPOINT: _(
                "Checkpoint %(checkpoint)d is missing, so entries from %(entry)d on may have been "
                "changed or cut off."
            ),
            Fault.FALSE_CHECKPOINT: _(
                "Checkpoint %(checkpoint)d, for entries from %(entry)d on, was not signed for this "
                "chain with the trusted key."
            ),
            Fault.FALSE_SEAL: _(
                "The database's seal for entries from %(entry)d on differs from checkpoint "
                "%(checkpoint)d."
            ),
        }[self.fault] % vars(self)


@dataclass(frozen=True)
class Restore:
    """A restore from a backup. It is signed into the chain, and every verification reports it."""

    at: datetime
    backup_taken_at: datetime
    #: Sealed entries that the backup did not hold.
    entries_lost: int = 0
    #: The first bad entry of the log that was replaced, if it had one.
    replaced_bad_entry: int | None = None

    @classmethod
    def read(cls, body: dict[str, Any]) -> "Restore":
        times = {name: datetime.fromisoformat(body[name]) for name in ("at", "backup_taken_at")}
        return cls(**{**body, **times})


@dataclass
class Verification:
    intact: bool = True
    #: How many entries are unchanged since they were sealed.
    entries: int = 0
    checkpoints: int = 0
    #: The chain's hash at the last checkpoint.
    head: str = ""
    #: How many entries are not sealed yet, and so could not be checked.
    unsealed: int = 0
    #: The first problem found under each checkpoint, oldest first.
    problems: list[Problem] = field(default_factory=list)
    restores: list[Restore] = field(default_factory=list)

    def add(self, problem: Problem) -> None:
        self.intact = False
        self.problems.append(problem)
