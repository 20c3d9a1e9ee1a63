"""Owners settle doubts about their own memories, which spares the reviewers."""

from typing import Literal
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.actions import holds
from memories.actions.admit import accepted
from memories.actions.changes import changing
from memories.actions.proposals import Result
from memories.errors import NotFound
from memories.models import Version
from memories.models.memory import has_status
from memories.rules.gate import REVIEWER_ONLY
from memories.rules.vocabulary import Status
from memories.tenancy import tenant

Answer = Literal["yes", "both", "no"]
MOST = 200


def questions(owner: Actor) -> list[Version]:
    """The holds that an owner may settle. The policy may have tightened since they were held."""
    return [hold for hold in _held(owner)[:MOST] if _is_theirs_to_settle(hold)]


def answer(owner: Actor, version_id: UUID, choice: Answer) -> Result:
    access.require(owner, Permission.EDIT)
    with tenant(owner.organization_id):
        held = _held(owner).filter(id=version_id).first()
        if held is None or not _is_theirs_to_settle(held):
            raise NotFound(_("This has been settled already."))
        with changing(owner, held.memory_id) as (changes, _current):
            changes.load([], also=[version_id])
            hold = changes.versions[version_id]
            if choice == "no":
                return holds.reject(changes, hold)
            if choice == "both":
                holds.set_apart(changes, hold)
            return accepted(holds.release(changes, hold))


def _held(owner: Actor) -> QuerySet[Version]:
    waiting = access.versions(owner).filter(has_status(Status.HELD), memory__removed_at=None)
    return waiting.exclude(reason__in=REVIEWER_ONLY).order_by("queue_rank", "id")


def _is_theirs_to_settle(hold: Version) -> bool:
    policy = hold.shelf.namespace.policy
    return policy.mode == "auto" and not policy.protects(hold.key)
