"""Owners settle doubts about their own memories, which spares the reviewers."""

from typing import Literal
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.actions.decisions import holds, keep_both
from memories.db.tenancy import tenant
from memories.errors import NotFound
from memories.models import Version
from memories.models.memory import has_status, key_like
from memories.rules.gate import REVIEWER_ONLY
from memories.rules.vocabulary import Status
from memories.writing.admit import accepted
from memories.writing.changes import changing
from memories.writing.proposals import Result

Answer = Literal["yes", "both", "no"]
MOST = 99

_ALL = Q()


def kept_from(owner: Actor) -> Q:
    """Holds, open or closed, that are not an owner's. The policy may have tightened since."""
    tightened = Q(id=None)
    for namespace in access.namespaces(owner):
        here = Q(shelf__namespace=namespace.id)
        if namespace.policy.mode != "auto":
            tightened |= here
        for pattern in namespace.policy.protected_keys:
            tightened |= here & key_like(pattern)
    return Q(reason__in=REVIEWER_ONLY) | (~Q(reason="") & tightened)


def questions(owner: Actor, among: Q = _ALL) -> list[UUID]:
    """The holds that an owner may settle."""
    waiting = access.versions(owner).filter(among, has_status(Status.HELD), memory__removed_at=None)
    theirs = waiting.exclude(kept_from(owner)).order_by("queue_rank", "id")
    return list(theirs.values_list("id", flat=True)[:MOST])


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
                keep_both.set_apart(changes, hold)
            return accepted(holds.release(changes, hold))
