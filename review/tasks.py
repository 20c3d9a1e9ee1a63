from functools import partial
from uuid import UUID

from audit.actors import Actor
from memories.tasks import SECONDS, for_each_organization
from review import claims
from review.contradictions import find
from review.outbound.reminders import sending as notifications
from review.outbound.webhooks import events, sending


def find_contradictions() -> None:
    for_each_organization(partial(find.find_contradictions, seconds=SECONDS))


def clear_claims() -> None:
    for_each_organization(claims.clear_lapsed)


def send_webhooks() -> None:
    def collect_and_send(actor: Actor) -> None:
        events.collect(actor)
        sending.send_due(actor, SECONDS)

    for_each_organization(collect_and_send)


def send_delivery(organization_id: int, delivery_id: UUID) -> None:
    sending.send_one(Actor.system(organization_id), delivery_id)


def forget_deliveries() -> None:
    for_each_organization(sending.forget_delivered)


def notify_reviewers() -> None:
    for_each_organization(notifications.send_due)


def notify_organization(organization_id: int) -> None:
    notifications.send_due(Actor.system(organization_id))
