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
from review.models import Decision


class Ruling(Input):
    decision: Literal["approve", "reject"]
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
    approved = ruling.decision == "approve"
    with holds.deciding(actor, review_id) as (changes, hold):
        result = (
            holds.release(changes, hold, ruling.content)
            if approved
            else holds.reject(changes, hold)
        )
        if not isinstance(result, Refusal):
            Decision.objects.create(
                organization_id=actor.organization_id,
                version=hold,
                approved=approved,
                note=ruling.note,
                actor_kind=actor.kind,
                actor_id=actor.id,
                at=changes.now,
            )
    return accepted(result)


def reopen(actor: Actor, review_id: UUID) -> Result:
    with holds.deciding(actor, review_id) as (changes, closed):
        result = holds.reopen(changes, closed)
    return accepted(result)
