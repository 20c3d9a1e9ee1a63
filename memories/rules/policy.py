"""A namespace's policy. Only what an admin changed is stored; the rest are these defaults."""

import re
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from memories.rules.fields import Fraction, Key, Seconds, Text
from memories.rules.screening import SECRETS, Kind
from memories.rules.vocabulary import MemoryType, Weights

NEVER = 1e12

Days = Annotated[int, Field(strict=True, ge=0, le=3650)]
SomeDays = Annotated[Days, Field(ge=1)]
#: Constraints and procedures never age.
AgeingType = Literal["fact", "preference", "event", "task_state"]
ByType = dict[AgeingType, SomeDays]
Cap = Annotated[int, Field(strict=True, ge=0, lt=2**53)]
Handling = Literal["keep", "mask", "refuse"]
PersonalKind = Literal["phone", "email", "bank_account", "national_id", "tax_id"]

_BETWEEN_KEYS = re.compile("[,;，；、]")


def _listed(typed: str) -> list[str]:
    return [key.strip() for key in _BETWEEN_KEYS.split(typed) if key.strip()]


def _one_by_one(entries: Any) -> Any:
    """Splits an entry such as "a.b, c.d" into keys. Read as one key, it would protect nothing."""
    if not isinstance(entries, list | tuple):
        return entries
    keys: list[Any] = []
    for entry in entries:
        is_list = isinstance(entry, str) and _BETWEEN_KEYS.search(entry)
        keys += _listed(entry) if is_list else [entry]
    return tuple(keys)


KeyPatterns = Annotated[tuple[Key, ...], Field(max_length=1000), BeforeValidator(_one_by_one)]


class Policy(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    mode: Literal["auto", "review_all", "read_only"] = "auto"
    hold_below: Fraction = 0.8
    """A write with less confidence is held."""
    supersede_from: Fraction = 0.9
    """A write needs this much confidence to replace a value unreviewed."""
    heavy_use_days: SomeDays = 3
    """A value that answered queries on this many days of the window needs two sources to change."""
    heavy_use_window_days: Days = 7
    hold_days: SomeDays = 30
    """An undecided hold lapses after this many days."""
    review_hours: Annotated[int, Field(strict=True, ge=1, le=8760)] = 24
    """A hold that has waited for longer is overdue."""
    grace_days: Days = 30
    """A deleted or expired memory is purged after this many days."""
    agent_hard_delete: Literal["at_purge", "at_once"] = "at_purge"
    """When an agent key's hard delete becomes final. Until the purge, it can be undone."""
    protected_keys: KeyPatterns = ("account.tier",)
    """Keys that only a host key sets unreviewed. `*` matches anything, and commas separate keys."""
    ttls: dict[MemoryType, Seconds] = {}
    """Seconds that a memory of each type lives when its write names no expiry."""
    fade_days: ByType = {"event": 30, "task_state": 30, "fact": 365, "preference": 365}
    """The age at which each type's freshness has halved. A type left out never fades."""
    confirm_days: ByType = {"preference": 90}
    """Unconfirmed for so long, a memory ranks lower, and its owner is asked."""
    archive_days: ByType = {"event": 365, "task_state": 90}
    """Neither stated nor recalled for so long, a memory is archived."""
    transcript_days: SomeDays = 90
    """Messages are deleted after this many days. Memories keep their quotes."""
    rejected_days: SomeDays = 90
    """Rejected and other closed proposals are deleted after this many days."""
    weights: Weights = Weights()
    sensitive: Handling = "keep"
    """What becomes of phone numbers, emails, bank accounts, and national and tax ids."""
    sensitive_kinds: dict[PersonalKind, Handling] = {}
    """Exceptions to `sensitive`."""
    extractor: Literal["auto", "local", "off"] = "auto"
    """`auto` is the language model, if there is one. `local` sends it nothing from here."""
    guidance: Text = ""
    """Tells the language model what is worth remembering here."""
    idle_minutes: Annotated[int, Field(strict=True, ge=1, le=1440)] = 10
    """A session that has been quiet for this long is extracted."""
    daily_tokens: Cap = 5_000_000
    """Once the language model has used this many in a day (UTC), extraction waits for the next."""
    daily_calls: Cap = 10_000
    """The same, in calls."""

    @cached_property
    def half_lives(self) -> tuple[float, ...]:
        """In days, in the order of `MemoryType`."""
        by_type: dict[Any, int] = self.fade_days
        return tuple(by_type.get(kind, NEVER) for kind in MemoryType)

    def reviews(self, key: str) -> bool:
        """Whether held writes under this key are decided by a reviewer instead of the owner."""
        return self.mode == "review_all" or self.protects(key)

    def protects(self, key: str) -> bool:
        # The policy splits a listed key such as "a,b" into "a" and "b", so match the parts too.
        names = {key, *_listed(key)} - {""}
        return any(fnmatchcase(name, pattern) for name in names for pattern in self.protected_keys)

    def handling(self, kind: Kind) -> Handling:
        exceptions: dict[Any, Handling] = self.sensitive_kinds
        return "mask" if kind in SECRETS else exceptions.get(kind, self.sensitive)
