from dataclasses import replace
from typing import Literal
from uuid import UUID

from pydantic import ValidationInfo, field_validator

from audit.actors import Actor
from memories.actions import holds
from memories.actions.admit import accepted
from memories.actions.proposals import Result
from memories.errors import Refusal
from memories.inputs import Input
from memories.rules.fields import Content, Text
from memories.rules.screen import Screen
from review.contradictions.settle import note_kept_both
from review.models import Decision


class Ruling(Input):
    decision: Literal["approve", "keep_both", "reject"]
    """`keep_both` approves it beside the memory that it challenges, instead of in its place."""
    content: Content | None = None
    """Approve it in these words instead."""
    note: Text = ""

    @field_validator("content")
    @classmethod
    def _only_with_approval(cls, content: str, info: ValidationInfo) -> str:
        if info.data.get("decision") == "reject":
            raise ValueError("goes only with an approval")
        return content


def decide(actor: Actor, review_id: UUID, ruling: Ruling) -> Result:
    approved = ruling.decision != "reject"
    with holds.deciding(actor, review_id) as (changes, hold):
        screen = Screen(hold.shelf.namespace.policy)
        content = ruling.content and screen.text(ruling.content, "content", hold.key)
        note = screen.text(ruling.note, "note")
        other = holds.set_apart(changes, hold) if ruling.decision == "keep_both" else None
        result = holds.release(changes, hold, content) if approved else holds.reject(changes, hold)
        if not isinstance(result, Refusal):
            Decision.objects.create(
                organization_id=actor.organization_id,
                version=hold,
                approved=approved,
                kept_both=other is not None,
                note=note,
                actor_kind=actor.kind,
                actor_id=actor.id,
                at=changes.now,
            )
        if other and (released := changes.active(hold.memory)):
            note_kept_both(changes, other, released)
    return replace(accepted(result), masked=screen.masked)


def reopen(actor: Actor, review_id: UUID) -> Result:
    with holds.deciding(actor, review_id) as (changes, closed):
        result = holds.reopen(changes, closed)
    return accepted(result)
