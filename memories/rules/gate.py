"""The gate: one pure function that decides every write. The first rule that applies wins."""

from dataclasses import dataclass
from datetime import datetime

from memories.rules.policy import Policy
from memories.rules.vocabulary import MemoryType, Outcome, Reason

#: Holds that an owner never sees or settles.
REVIEWER_ONLY = frozenset(
    {
        Reason.TAKEOVER,
        Reason.PROCEDURE,
        Reason.PROTECTED_KEY,
        Reason.SHARED_NAMESPACE,
        Reason.REVIEW_ALL,
        Reason.REOPENED,
    }
)


@dataclass(slots=True)
class Current:
    """The active value of the attribute that a write is about."""

    memory_type: str
    last_stated_at: datetime
    permanent: bool = True
    days_used: int = 0


@dataclass(slots=True)
class Case:
    """All that the gate knows of one write."""

    policy: Policy
    stated_at: datetime
    memory_type: str = MemoryType.FACT
    key: str = ""
    confidence: float = 1.0
    permanent: bool = True
    undated_import: bool = False
    #: That it is about the same attribute as `current` is only a guess.
    suspected: bool = False
    independent_sources: int = 1
    reads_as_takeover: bool = False
    shared: bool = False
    #: A program's write about an owner who has asked that nothing new be remembered.
    paused: bool = False
    by_host: bool = False
    by_owner: bool = False
    approved: bool = False
    reopened: bool = False
    repeats_active: bool = False
    #: It repeats what was rejected or deleted, and its author may not overrule that.
    repeats_unwanted: bool = False
    current: Current | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    #: None when the write is refused outright.
    outcome: Outcome | None
    reason: Reason | None = None


def decide(case: Case) -> Verdict:
    if case.policy.mode == "read_only" or case.paused:
        return Verdict(None)
    if case.repeats_active:
        return Verdict(Outcome.DUPLICATE)
    if case.repeats_unwanted:
        return Verdict(Outcome.SUPPRESSED)
    reviewed = case.approved and not case.by_owner
    if not reviewed and (reason := needs_reviewer(case)):
        return Verdict(Outcome.HELD, reason)

    vouched = case.approved or case.by_owner
    if not vouched and case.confidence < case.policy.hold_below:
        return Verdict(Outcome.HELD, Reason.LOW_CONFIDENCE)
    if case.current is None:
        return Verdict(Outcome.CREATED)

    temporary = case.current.permanent and not case.permanent
    if (case.suspected or case.undated_import or temporary) and not case.approved:
        return Verdict(Outcome.HELD, Reason.SUSPECTED_CONFLICT)
    # An event meets a current value only when it is edited, and its date is not a matter of order.
    if case.memory_type != MemoryType.EVENT and case.stated_at < case.current.last_stated_at:
        return Verdict(Outcome.HISTORICAL)
    if not vouched and _unconfirmed_change_to_heavy_use(case, case.current):
        return Verdict(Outcome.HELD, Reason.HEAVY_USE)
    if vouched or case.confidence >= case.policy.supersede_from:
        return Verdict(Outcome.SUPERSEDED)
    return Verdict(Outcome.HELD, Reason.CONFLICT)


def needs_reviewer(case: Case) -> Reason | None:
    if case.reads_as_takeover:
        return Reason.TAKEOVER
    # Replacing a procedure changes one, whatever type the new value claims.
    if MemoryType.PROCEDURE in (case.memory_type, case.current and case.current.memory_type):
        return Reason.PROCEDURE
    if case.policy.protects(case.key) and not case.by_host:
        return Reason.PROTECTED_KEY
    if case.shared:
        return Reason.SHARED_NAMESPACE
    if case.policy.mode == "review_all":
        return Reason.REVIEW_ALL
    if case.reopened:
        return Reason.REOPENED
    return None


def _unconfirmed_change_to_heavy_use(case: Case, current: Current) -> bool:
    return (
        current.days_used >= case.policy.heavy_use_days
        and case.independent_sources < 2
        and current.memory_type != MemoryType.TASK_STATE
    )
