"""Lengthens the lists that `pages.fill` leaves empty, so that they grow with the organization."""

from collections.abc import Callable
from copy import copy
from typing import Any

from django.db.models import Model
from django.test import override_settings
from django.utils import timezone

from audit.actors import Actor
from memories.actions.compliance import seals
from memories.models import (
    BulkChange,
    Contradiction,
    Erasure,
    Import,
    Job,
    LegalHold,
    Report,
    Session,
    SubjectRequest,
    Version,
)
from memories.models.base import new_id
from review.outbound.webhooks.models import WebhookDelivery
from tests.support.cast import Org
from tests.support.things import Things


class Filled(Org):
    """The tests' cast, in an organization that exists already."""

    def __init__(self, agent: Actor) -> None:
        self.id, self.operator = agent.organization_id, Actor.operator(agent.organization_id)


@override_settings(ALLOWED_HOSTS=["testserver"])
def add(agent: Actor, text: str, memories: int) -> None:
    """One of each is made through the API, and copied. Nothing is left for a worker to do."""
    org = Filled(agent)
    things = Things(org, "crowd", text)
    delivered = {"status": "delivered", "run_at": None}
    copied: list[tuple[type[Model], Callable[[], Any], int, dict[str, Any]]] = [
        (Erasure, things.erasure, memories // 10, {}),
        (SubjectRequest, things.subject_request, memories // 100, {}),
        (LegalHold, things.legal_hold, memories // 100, {}),
        (BulkChange, things.operation, memories // 100, {}),
        (Import, things.imported, memories // 100, {}),
        (Job, things.job, memories // 2, {"status": "done", "run_at": None}),
        (WebhookDelivery, things.delivery, memories, delivered),
    ]
    for model, make, count, changed in copied:
        made = make()
        with org.rows():
            original = model.objects.get(id=made)
            model.objects.bulk_create((_like(original, **changed) for _ in range(count)), 1_000)

    with org.rows():
        session = Session.objects.latest("id")
        active = list(Version.objects.filter(status="active").order_by("id")[: memories // 10])
        Session.objects.bulk_create(
            _like(session, external_id=f"copy-{n}", shelf_id=version.shelf_id, last_number=0)
            for n, version in enumerate(active)
        )
        now, ours = timezone.now(), {"organization_id": org.id}
        Report.objects.bulk_create(
            Report(version=version, reported_at=now, **ours) for version in active[::11]
        )
        # Every tenth is the largest owner's.
        Contradiction.objects.bulk_create(
            Contradiction(older=older, newer=newer, found_at=now, **ours)
            for older, newer in zip(active[::10], active[10::10], strict=False)
        )
    seals.seal(org.operator)


def _like(original: Model, **changed: Any) -> Model:
    row = copy(original)
    vars(row).update(id=new_id(), **changed)
    return row
