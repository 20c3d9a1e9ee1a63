from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import Field, ValidationInfo, field_validator

from audit.actors import Actor
from audit.events import Event
from memories import access, personal_data
from memories.access import Permission
from memories.actions.decisions import holds, keep_both
from memories.actions.decisions.contradictions import forget_kept_both, note_kept_both
from memories.db.tenancy import tenant
from memories.errors import Conflict, Refusal
from memories.inputs import Input
from memories.rules.fields import Content, Label, Text
from memories.rules.screen import Screen
from memories.rules.vocabulary import Status
from memories.writing import shelves
from memories.writing.admit import accepted
from memories.writing.proposals import Result
from review import claims
from review.models import Decision

MOST_TOGETHER = 100


class Ruling(Input):
    decision: Literal["approve", "keep_both", "reject"]
    """`keep_both` approves it beside the memory that it challenges, instead of in its place."""
    content: Content | None = None
    """Approve it in these words instead."""
    note: Text = ""
    seen: Label | None = None
    """The review's own `seen`. The answer is 409 if anything that it showed has changed since."""

    @field_validator("content")
    @classmethod
    def _only_with_approval(cls, content: str, info: ValidationInfo) -> str:
        if info.data.get("decision") == "reject":
            raise ValueError("goes only with an approval")
        return content


class NamedRuling(Ruling):
    id: UUID


class Rulings(Input):
    items: Annotated[list[NamedRuling], Field(min_length=1, max_length=MOST_TOGETHER)]


def decide(actor: Actor, review_id: UUID, ruling: Ruling) -> Result:
    approved = ruling.decision != "reject"
    with holds.deciding(actor, review_id) as (changes, hold):
        holds.check_seen(hold, ruling.seen)
        if hold.status == Status.HELD:
            claims.check_free(actor, review_id)
        screen = Screen(hold.shelf.namespace.policy)
        content = ruling.content and screen.text(ruling.content, "content", hold.key)
        note = screen.text(ruling.note, "note")
        both = ruling.decision == "keep_both"
        other, parting = keep_both.set_apart(changes, hold) if both else (None, None)
        result = holds.release(changes, hold, content) if approved else holds.reject(changes, hold)
        if not isinstance(result, Refusal):
            Decision.objects.create(
                organization_id=actor.organization_id,
                version=hold,
                approved=approved,
                parting=parting,
                note=note,
                actor_kind=actor.kind,
                actor_id=actor.id,
                at=changes.now,
            )
        if other and (released := changes.active(hold.memory)):
            note_kept_both(changes, other, released)
    return replace(accepted(result), masked=screen.masked)


def decide_many(actor: Actor, rulings: Rulings) -> list[Result | Refusal]:
    return _each(actor, [(r.id, partial(decide, actor, r.id, r)) for r in rulings.items])


def undo(actor: Actor, review_id: UUID) -> Result:
    """Takes a decision back. The proposal waits again, under a new id."""
    with tenant(actor.organization_id):
        with holds.deciding(actor, review_id) as (changes, hold):
            decision = Decision.objects.filter(version=hold, undone_at=None).first()
            if decision is None:
                raise Conflict(_("There is no decision to undo."), code="not_decided")
            decided_in = hold.memory_id
            changes.log(Event.REVIEW_UNDONE, hold)
            if decision.approved:
                holds.take_back_approval(changes, hold, decision.at)
            elif hold.status != Status.REJECTED:
                raise holds.not_reopenable()
            if decision.parting:
                forget_kept_both(decided_in, decision.at)
                keep_both.rejoin(changes, hold, decision.parting)
            decision.undone_at = changes.now
            decision.save(update_fields=["undone_at"])
            result = holds.requeue(changes, hold)
        if decision.parting:
            personal_data.erase_memories([decided_in])  # its versions have all moved out
    return result


def undo_many(actor: Actor, review_ids: list[UUID]) -> list[Result | Refusal]:
    """Undoes the latest decision first, since it may depend on an earlier one."""
    return _each(actor, [(each, partial(undo, actor, each)) for each in reversed(review_ids)])


def reopen(actor: Actor, review_id: UUID) -> Result:
    with holds.deciding(actor, review_id) as (changes, closed):
        result = holds.reopen(changes, closed)
    return accepted(result)


def _each(actor: Actor, steps: list[tuple[UUID, Callable[[], Result]]]) -> list[Result | Refusal]:
    """Takes a step on each of some reviews. One refusal does not stop the rest."""
    access.require(actor, Permission.REVIEW)
    results: list[Result | Refusal] = []
    with tenant(actor.organization_id):
        # Lock all the shelves at once and in order, as other writers do, to avoid a deadlock.
        named = access.versions(actor).filter(id__in=[review_id for review_id, _step in steps])
        shelves.lock([hold.shelf for hold in named])
        for _review_id, step in steps:
            try:
                results.append(step())
            except Refusal as refusal:
                results.append(refusal)
    return results
