"""From turns to the gate, by whichever extractor the namespace has."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.conf import settings
from django.db import transaction

from audit.actors import Actor, Role
from memories import access
from memories.access import Permission
from memories.actions.conversations import browse, capture
from memories.actions.conversations.metering import model_for, waiting_for_model
from memories.actions.places import find_place, namespaces_for
from memories.actions.write import DerivedWrite, write_memories
from memories.db.tenancy import tenant
from memories.errors import Invalid, Refusal
from memories.inputs import DEFAULT_NAMESPACE
from memories.inputs.conversations import Messages, SessionName
from memories.language.spelling import is_chinese
from memories.models import Namespace, Session, Shelf
from memories.models.session import DIALOGUE
from memories.providers.embeddings import Vectors
from memories.rules.screen import Screen
from memories.rules.screening import Kind
from memories.rules.vocabulary import MemoryType, Origin, Outcome, Reason, Status
from memories.understanding import known, local, model
from memories.understanding.candidates import Candidate, Turn
from memories.writing.proposals import Result

#: Earlier turns that an extractor sees, to make sense of the new ones.
EARLIER_TURNS = 4
#: The most characters of new turns in one call. With the rest, it suits a context of 8,000 tokens.
PORTION = 4_000


@dataclass(frozen=True)
class Extracted:
    content: str
    memory_type: MemoryType
    confidence: float
    occurred_at: datetime | None
    #: The words that support it, and the message that they are from.
    quote: str
    message_id: str
    outcome: Outcome | Literal["refused"]
    id: UUID | None = None
    version: int | None = None
    status: Status | None = None
    review_id: UUID | None = None
    reason: Reason | None = None
    sensitive: tuple[Kind, ...] = ()

    @classmethod
    def of(cls, write: DerivedWrite, result: Result | Refusal) -> "Extracted":
        said = (write.content, write.memory_type, write.confidence, write.occurred_at)
        found = cls(*said, write.source.text, write.source.message_id, "refused")
        if isinstance(result, Refusal):
            return found
        decided = ("outcome", "id", "version", "status", "review_id", "reason", "sensitive")
        return replace(found, **{name: getattr(result, name) for name in decided})


def earlier_turns(session: Session, through: int) -> list[Turn]:
    latest = session.messages.filter(DIALOGUE, number__lte=through).order_by("-number")
    return capture.turns(reversed(latest[:EARLIER_TURNS]), new=False)


def portions(turns: Sequence[Turn], earlier: Sequence[Turn] = ()) -> Iterator[list[Turn]]:
    """Runs of turns that fit one call, each behind the few before it."""
    start = size = 0
    for end, turn in enumerate(turns, 1):
        size += model.shown_length(turn)
        if end == len(turns) or size + model.shown_length(turns[end]) > PORTION:
            before = [*earlier, *turns[max(start - EARLIER_TURNS, 0) : start]][-EARLIER_TURNS:]
            yield [*(replace(each, new=False) for each in before), *turns[start:end]]
            start, size = end, 0


def proposed_writes(
    name: SessionName, namespace: Namespace, shelf: Shelf | None, turns: Sequence[Turn]
) -> list[DerivedWrite]:
    """Reads, and may wait for a model, so call it outside any lock."""
    policy = namespace.policy
    wanted = policy.extractor != "off" and not (shelf and shelf.paused)
    if not (wanted and any(turn.new and turn.by_user for turn in turns)):
        return []
    if ask := model_for(namespace):
        keys, related = (known.keys(shelf), known.related(shelf, turns)) if shelf else ([], [])
        found = model.extract(ask, turns, keys=keys, related=related, guidance=policy.guidance)
    else:
        found = local.extract(turns)
    writes = []
    for candidate in found:
        with suppress(Invalid):  # too long to be one memory, or dated beyond reason
            writes.append(_as_write(candidate, name, namespace, by_model=ask is not None))
    return writes


def stamped(writes: Sequence[DerivedWrite], stamp: dict[str, Any]) -> list[DerivedWrite]:
    expiry = stamp["expires_at"] and datetime.fromisoformat(stamp["expires_at"])
    return [
        write.model_copy(
            update={"attributes": write.attributes | stamp["attributes"], "expires_at": expiry}
        )
        for write in writes
    ]


def mark_imported(writes: Sequence[DerivedWrite], import_id: UUID, *, undated: bool) -> None:
    for write in writes:
        write.origin, write.source.import_id = Origin.IMPORTED, str(import_id)
        if undated:
            write.occurred_at = None if write.occurred_at == write.said_at else write.occurred_at


def put_to_gate(
    sender: Actor, writes: Sequence[DerivedWrite], vectors: Vectors | None = None
) -> list[Extracted]:
    """Whoever passed a user's words on, they carry no more weight than an agent's."""
    results = write_memories(replace(sender, role=Role.AGENT), writes, vectors) if writes else []
    return [Extracted.of(write, result) for write, result in zip(writes, results, strict=True)]


def dry_run(actor: Actor, posted: Messages) -> tuple[list[Extracted], tuple[Kind, ...]]:
    """What the messages would yield, and what would be masked. Only the model's use is recorded."""
    access.require(actor, Permission.WRITE)
    with tenant(actor.organization_id):
        spaces = namespaces_for(actor, ())
        # A new namespace would take the default's policy.
        stand_in = spaces.get(DEFAULT_NAMESPACE) if actor.all_namespaces else None
        namespace, _ = find_place(actor, spaces.get(posted.namespace, stand_in), posted.owner_id)
        shelves = Shelf.objects.select_related("owner").filter(namespace__name=posted.namespace)
        shelf = shelves.filter(owner__external_id=posted.owner_id).first()
        session = browse.session(actor, posted)
        earlier = earlier_turns(session, session.last_number) if session else []
        screen = Screen(namespace.policy, refusing=False)
        turns = capture.turns(capture.captured(posted, screen, session))

    with waiting_for_model():
        writes = [
            write
            for portion in portions(turns, earlier)
            for write in proposed_writes(posted, namespace, shelf, portion)
        ]
    with transaction.atomic():
        results = put_to_gate(actor, writes)
        transaction.set_rollback(True)
    return [replace(each, id=None, version=None, review_id=None) for each in results], screen.masked


def _as_write(
    candidate: Candidate, name: SessionName, namespace: Namespace, *, by_model: bool
) -> DerivedWrite:
    turn, key = candidate.turn, candidate.key
    speaker = "" if turn.speaker == name.owner_id else turn.speaker
    content = _attributed(candidate.content, speaker)
    protected = namespace.policy.protects(key)
    return DerivedWrite.parse(
        {
            "owner_id": name.owner_id,
            "namespace": name.namespace,
            "content": content,
            "memory_type": candidate.memory_type,
            "attributes": candidate.attributes,
            "importance": candidate.importance,
            "confidence": candidate.confidence,
            "occurred_at": candidate.occurred_at or turn.at,
            "source": {
                "session_id": name.session_id,
                "message_id": turn.message_id,
                "speaker": turn.speaker,
                "text": candidate.quote,
            },
            "origin": Origin.CONFIRMED if candidate.confirmed else Origin.STATED,
            "said_at": turn.at,
            "extractor": settings.LLM_MODEL if by_model else "local",
            "spoken": _attributed(candidate.quote, speaker) if by_model else content,
            # Even a guess at a protected key is enough to call a reviewer.
            "key": key if protected else None,
            # One speaker's attribute is not another's.
            "guessed_key": "" if protected or speaker else key,
        }
    )


def _attributed(words: str, speaker: str) -> str:
    if not speaker or re.match(rf"{re.escape(speaker)}(?![A-Za-z])", words):
        return words
    return f"{speaker}：{words}" if is_chinese(words) else f"{speaker}: {words}"
