"""What is put to the gate, and what comes back."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, TypeVar
from uuid import UUID

from audit.actors import Actor
from memories.digests import digest
from memories.errors import Invalid
from memories.inputs import Edit, SourceInput, Statement, Write
from memories.language.speakers import unattributed
from memories.models import Memory, Shelf, Source, Version
from memories.models.base import new_id
from memories.rules import repeats
from memories.rules.attributes import still_true
from memories.rules.fields import CLOCK_SKEW
from memories.rules.matches import DURABLE_TYPES, Labels
from memories.rules.screen import Screen, sensitive_kinds
from memories.rules.screening import Kind
from memories.rules.vocabulary import MemoryType, Origin, Outcome, Reason, Status
from memories.writing.changes import Changes

Stated = TypeVar("Stated", Write, Edit)

_STATED = (
    "content",
    "memory_type",
    "key",
    "attributes",
    "importance",
    "confidence",
    "pinned",
    "valid_from",
    "valid_until",
)


@dataclass(frozen=True, slots=True)
class Heard:
    """What is known of a statement that a reader took from a conversation."""

    #: The speaker's own words, which a language model may have reworded.
    words: str
    #: Who spoke, if that is not the owner.
    speaker: str = ""
    #: What the assistant asked just before.
    question: str = ""
    #: The ids of the versions that a language model says it replaces.
    replaces: tuple[UUID, ...] = ()
    #: The local reader found it beside a language model. It counts only if it changes a memory.
    only_as_change: bool = False
    #: The start of the future day that a plan names. What it replaces stays true until then.
    takes_effect: datetime | None = None
    #: The plan as it would be said on that day, if it is for a lasting change.
    once_due: str = ""
    #: The turn that the words are a part of, if all of it may be taken at its word.
    whole_turn: str = ""


@dataclass(slots=True)
class Proposal:
    #: An unsaved version or, when a reviewer releases it, a held one.
    draft: Version
    sources: list[Source] = field(default_factory=list)
    #: False when the caller gave no date, and the time of receipt stands in.
    dated: bool = True
    #: A write, which has to find out what it is about. An edit or an approval knows.
    is_new: bool = False
    #: Set if a reader took it from a conversation.
    heard: Heard | None = None
    #: The key that a language model suggests, which says less than a caller's would.
    guessed_key: str = ""
    #: The draft is a stored version, which went into use before it had been compared.
    revisits: bool = False
    #: What screening took out of it.
    masked: tuple[Kind, ...] = ()
    #: The memory whose current value this is meant to replace.
    edits: Memory | None = None
    #: A memory out of use that this goes back into, unless another has taken its key.
    returns_to: Memory | None = None
    #: The caller said nothing of a pin, so a new value for a pinned key stays pinned.
    inherits_pin: bool = False
    restores: bool = False
    #: For a version that is brought back, the one that it had interrupted.
    resumes: int | None = None
    #: It was in use before, so its confidence needs no second look.
    was_accepted: bool = False
    approved: bool = False
    reopened: bool = False
    #: Lets a program bring back what was rejected or deleted, as a person always may.
    overrules: bool = False

    @property
    def undated_import(self) -> bool:
        return not self.dated and self.sources[0].origin == Origin.IMPORTED

    @property
    def is_edit(self) -> bool:
        """Whether it was made by editing a memory, even if it has waited for approval since."""
        return not self.is_new and any(source.origin == Origin.EDITED for source in self.sources)

    @property
    def labels(self) -> Labels:
        draft, speaker = self.draft, self.heard.speaker if self.heard else ""
        key = "" if draft.key_guessed else draft.key
        words = unattributed(draft.content, speaker)
        extracted = self.heard is not None
        speaker_id = self.sources[0].speaker_owner_id if speaker else ""
        return Labels(
            draft.memory_type, key, draft.attributes, extracted, speaker, words, speaker_id
        )

    @property
    def fingerprints(self) -> set[str]:
        """An extractor only guesses the type, and may reword what was deleted."""
        draft, former_ids = self.draft, self.draft.shelf.former_ids
        identities = [identity_of(draft, self.sources[:1])] if former_ids else []
        if self.heard:
            identities += (
                repeats.identity(words, kind, draft.occurred_at)
                for words in (draft.content, self.heard.words)
                for kind in DURABLE_TYPES
            )
        shelves = (draft.shelf, *(Shelf(id=id) for id in former_ids))
        return {draft.fingerprint} | {fingerprint(s, each) for s in shelves for each in identities}


@dataclass(frozen=True, slots=True)
class Result:
    id: UUID
    outcome: Outcome
    version: int
    status: Status
    review_id: UUID | None = None
    reason: Reason | None = None
    #: The kinds of value that were masked before anything was stored.
    masked: tuple[Kind, ...] = ()
    #: The kinds of personal value that were kept.
    sensitive: tuple[Kind, ...] = ()

    @classmethod
    def of(cls, version: Version, outcome: Outcome) -> "Result":
        hold = (version.id, Reason(version.reason)) if outcome == Outcome.HELD else (None, None)
        return cls(version.memory_id, outcome, version.number, Status(version.status), *hold)


def check_times(statement: Statement, memory_type: str, now: datetime) -> None:
    future = statement.occurred_at and statement.occurred_at > now + CLOCK_SKEW
    if future and memory_type != MemoryType.EVENT:
        raise Invalid("only an event may be dated in the future", field="occurred_at")
    check_period(statement.valid_from, statement.valid_until)
    if statement.ttl and statement.expires_at:
        raise Invalid("give either ttl or expires_at, not both", field="ttl")
    if statement.expires_at and statement.expires_at <= now:
        raise Invalid("is already past", field="expires_at")
    expires_at = expiry(statement, now)
    if expires_at and statement.valid_from and expires_at <= statement.valid_from:
        raise Invalid("is after the value would be destroyed", field="valid_from")


def check_period(start: datetime | None, end: datetime | None) -> None:
    if start and end and end <= start:
        raise Invalid("must be later than valid_from", field="valid_until")


def occurrence(statement: Statement, memory_type: str, now: datetime) -> datetime:
    # The dates of its period are shown in the zone that the caller gave them in.
    zone = (statement.valid_from or statement.valid_until or now).tzinfo
    moment = statement.occurred_at or now.astimezone(zone)
    if memory_type == MemoryType.EVENT or moment <= now:
        return moment
    return now.astimezone(moment.tzinfo)


def expiry(statement: Statement, now: datetime, default_ttl: int | None = None) -> datetime | None:
    ttl = statement.ttl or default_ttl
    return statement.expires_at or (now + timedelta(seconds=ttl) if ttl else None)


def screened(statement: Stated, screen: Screen, key: str) -> Stated:
    source, changed = statement.source, {}
    if statement.content:
        changed["content"] = screen.text(statement.content, "content", key)
    if statement.attributes:
        changed["attributes"] = screen.json(statement.attributes, "attributes")
    quote = source.text and screen.text(source.text, "source.text", key)
    if not screen.masked:
        return statement
    source = source.model_copy(update={"text": quote})
    return statement.model_copy(update={**changed, "source": source})


def draft(
    actor: Actor, shelf: Shelf, occurred_at: datetime, identity: str = "", **stated: Any
) -> Version:
    identity = identity or repeats.identity(stated["content"], stated["memory_type"], occurred_at)
    defaults = {
        "last_stated_at": occurred_at,
        "proposed_by_kind": actor.kind,
        "proposed_by_id": actor.id,
    }
    return Version(
        organization_id=actor.organization_id,
        shelf=shelf,
        fingerprint=fingerprint(shelf, identity),
        sensitive=sensitive_kinds(stated["content"], stated["key"], stated["attributes"]),
        occurred_at=occurred_at,
        utc_offset=int((occurred_at.utcoffset() or timedelta()).total_seconds()),
        **(defaults | stated),
    )


def redraft(actor: Actor, old: Version, occurred_at: datetime, **changed: Any) -> Version:
    """A new statement by `actor` that differs from an old one as given."""
    kept = {name: getattr(old, name) for name in (*_STATED, "key_guessed", "expires_at")}
    if "content" in changed:
        kept["attributes"] = still_true(old.attributes, old.content, changed["content"])
    return draft(actor, old.shelf, occurred_at, **(kept | changed))


def carry_over(changes: Changes, old: Version, **changed: Any) -> Proposal:
    """An old statement put forward again, with its own dates, proposer and sources."""
    kept = {n: getattr(old, n) for n in ("last_stated_at", "proposed_by_kind", "proposed_by_id")}
    again = redraft(changes.actor, old, old.occurred_locally, **kept, **changed)
    return Proposal(again, copy_sources(changes, old), resumes=old.resumes)


def source(
    actor: Actor, given: SourceInput, version: Version, now: datetime, origin: str = ""
) -> Source:
    return Source(
        organization_id=actor.organization_id,
        origin=origin or given.origin,
        session_id=given.session_id,
        message_id=given.message_id,
        import_id=given.import_id,
        speaker=given.speaker,
        speaker_owner_id=given.speaker_owner_id,
        text=given.text,
        actor_kind=actor.kind,
        actor_id=actor.id,
        occurred_at=min(version.occurred_at, now),
        recorded_at=now,
    )


def copy_sources(changes: Changes, version: Version) -> list[Source]:
    copies = [copy(source) for source in changes.sources_of(version)]
    for source in copies:
        source.id = new_id()
    return copies


def identity_of(version: Version, sources: Iterable[Source]) -> str:
    """What a version's fingerprint was made from. A business event is known by its system's id."""
    for each in sources:
        if each.origin == Origin.EVENT and each.message_id:
            return repeats.event_identity(each.speaker, each.message_id)
    return repeats.identity(version.content, version.memory_type, version.occurred_at)


def fingerprint(shelf: Shelf, identity: str) -> str:
    return digest("statement", shelf.id, identity)
