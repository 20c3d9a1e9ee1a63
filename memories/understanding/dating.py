"""Gives a statement the dates that its words name. Both readers end with this."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from memories.language.dates import resolve
from memories.language.durations import stated_duration
from memories.language.meanwhile import borrowed_duration
from memories.language.plans import stated_plan
from memories.rules.validity import Validity
from memories.rules.vocabulary import MemoryType
from memories.understanding.findings import Candidate


def dated(candidate: Candidate) -> Candidate:
    """Notes what "yesterday" and the like mean, and sets the event's date or the value's period."""
    today, kind = candidate.turn.at.date(), candidate.memory_type

    def start_of(day: date | None) -> datetime | None:
        return datetime.combine(day, time(), candidate.turn.at.tzinfo) if day else None

    content, day = resolve(candidate.content, today)
    first, last = stated_duration(candidate.content, today)
    if not (first or last):
        first, last = borrowed_duration(candidate.quote, candidate.turn.text, today)
        if last and kind == MemoryType.EVENT:
            kind = MemoryType.FACT  # what holds meanwhile is a state
    # "I'm on leave until Friday" and "From March, ship to Lake Ave" are states, whatever a reader
    # took them for. A trip next month is an event, which is still worth recalling when it is over.
    if kind == MemoryType.EVENT and bool(last) != bool(first and first > today):
        kind = MemoryType.FACT
    plan = stated_plan(candidate.content, today)
    occurred_at = None
    if kind == MemoryType.EVENT:
        occurred_at = start_of(day)
        first = last = None
    elif plan and not (first or plan.is_start):
        plan = None
    return replace(
        candidate,
        content=content,
        memory_type=kind,
        occurred_at=occurred_at,
        takes_effect=start_of(plan.day) if plan else None,
        once_due=plan.once_due if plan else "",
        validity=Validity(start_of(first), start_of(last and last + timedelta(1))),
    )
