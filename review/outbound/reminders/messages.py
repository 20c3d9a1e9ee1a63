"""What a channel is told, in the active language."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, Max, Min
from django.urls import reverse
from django.utils.translation import gettext as _

from audit.actors import Actor
from memories import access
from review.outbound.reminders.models import Channel
from review.queue import ReviewFilter

#: Chat services cut a message off at about 2,000 bytes.
MOST_LINES = 10


class Message(NamedTuple):
    title: str
    body: str


@dataclass(frozen=True)
class Waiting:
    """One namespace's queue."""

    namespace: str
    count: int
    overdue: int
    oldest: datetime
    #: When the most recently overdue review became overdue.
    fell_due: datetime | None


def waiting(actor: Actor, channel: Channel) -> list[Waiting]:
    """The most pressing first."""
    pending, late = _by_namespace(actor), _by_namespace(actor, age="overdue")
    queues = []
    for namespace in access.namespaces(actor):
        if namespace.id in pending and namespace.id in (channel.namespace_ids or pending):
            count, oldest, _newest = pending[namespace.id]
            overdue, _oldest, newest = late.get(namespace.id, (0, None, None))
            fell_due = newest and newest + timedelta(hours=namespace.policy.review_hours)
            queues.append(Waiting(namespace.name, count, overdue, oldest, fell_due))
    return sorted(queues, key=lambda queue: (-queue.overdue, -queue.count))


def digest(queues: list[Waiting], now: datetime) -> Message:
    title = _("memoryhub: %(count)d waiting for review") % {"count": sum(q.count for q in queues)}
    return Message(title, _body(queues, now, reverse("reviews")))


def warning(queues: list[Waiting], now: datetime) -> Message:
    late = [queue for queue in queues if queue.overdue]
    title = _("memoryhub: %(count)d overdue for review") % {"count": sum(q.overdue for q in late)}
    return Message(title, _body(late, now, f"{reverse('reviews')}?age=overdue"))


def trial() -> Message:
    return Message(_("memoryhub: a test"), _("Reminders for reviewers will arrive here."))


def _by_namespace(actor: Actor, **filters: str) -> dict[int, tuple[int, datetime, datetime]]:
    grouped = ReviewFilter(filters, actor).qs.order_by().values_list("shelf__namespace")
    rows = grouped.annotate(Count("id"), Min("recorded_at"), Max("recorded_at"))
    return {row[0]: row[1:] for row in rows}


def _body(queues: list[Waiting], now: datetime, path: str) -> str:
    line = _("%(namespace)s: %(count)d waiting, %(overdue)d overdue, the oldest for %(hours)d h")
    lines = [
        line % (vars(queue) | {"hours": (now - queue.oldest) // timedelta(hours=1)})
        for queue in queues[:MOST_LINES]
    ]
    if rest := queues[MOST_LINES:]:
        lines.append(_("Other namespaces: %(count)d") % {"count": len(rest)})
    if settings.PUBLIC_URL:
        lines.append(settings.PUBLIC_URL + path)
    return "\n".join(lines)
