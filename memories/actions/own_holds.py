"""Owners settle doubts about their own memories, which spares the reviewers."""

from typing import Literal
from uuid import UUID

from django.db.models import Q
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
MOST = 99

_ALL = Q()


def questions(owner: Actor, among: Q = _ALL) -> list[UUID]:
    """The holds that an owner may settle. The policy may have tightened since they were held."""
    policies = {namespace.id: namespace.policy for namespace in access.namespaces(owner)}
    waiting = access.versions(owner).filter(among, has_status(Status.HELD), memory__removed_at=None)
    theirs = waiting.exclude(reason__in=REVIEWER_ONLY).order_by("queue_rank", "id")
    return [
        hold
        for hold, key, namespace in theirs.values_list("id", "key", "shelf__namespace")[:MOST]
        if policies[namespace].mode == "auto" and not policies[namespace].protects(key)
    ]


def answer(owner: Actor, version_id: UUID, choice: Answer) -> Result:
    access.require(owner, Permission.EDIT)
    with tenant(owner.organization_id):
        if not questions(owner, Q(id=version_id)):
            raise NotFound(_("This has been settled already."))
        with changing(owner, Version.objects.get(id=version_id).memory_id) as (changes, _current):
            changes.load([], also=[version_id])
            hold = changes.versions[version_id]
            if choice == "no":
                return holds.reject(changes, hold)
            if choice == "both":
                holds.set_apart(changes, hold)
            return accepted(holds.release(changes, hold))
