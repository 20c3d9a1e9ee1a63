"""Removes again, after a restore, the webhooks and channels that were removed since the backup."""

from collections.abc import Iterable
from contextlib import suppress

from audit.actors import Actor
from audit.events import Event
from audit.models import Entry
from memories.errors import NotFound
from review.outbound.reminders.actions import remove_channel
from review.outbound.webhooks.actions import remove_webhook


def reapply_removals(actor: Actor, entries: Iterable[Entry]) -> None:
    for entry in entries:
        with suppress(NotFound):  # it was also created after the backup, so was not restored
            if entry.event == Event.WEBHOOK_REMOVED:
                remove_webhook(actor, entry.details["webhook"])
            elif entry.event == Event.CHANNEL_REMOVED:
                remove_channel(actor, entry.details["channel"])
