"""Scheduled work. Tasks take and return nothing: what is due is read from the tables."""

import logging
from collections.abc import Callable
from functools import partial

from django.core.management import call_command

from audit.actors import Actor
from memories.actions import reembed, usage
from memories.actions import sweep as housekeeping
from memories.models import Organization

logger = logging.getLogger(__name__)

#: Minutes between runs.
SCHEDULE = {
    "memories.tasks.sweep": 1,
    "memories.tasks.embed_pending": 1,
    "memories.tasks.tally_use": 6 * 60,
    "memories.tasks.clear_sessions": 24 * 60,
}
EMBEDDING_SECONDS = 50


def sweep() -> None:
    _for_each_organization(housekeeping.sweep)


def embed_pending() -> None:
    _for_each_organization(partial(reembed.embed_pending, seconds=EMBEDDING_SECONDS))


def tally_use() -> None:
    _for_each_organization(usage.tally_use)


def clear_sessions() -> None:
    call_command("clearsessions")


def _for_each_organization(action: Callable[[Actor], None]) -> None:
    failed = []
    for organization_id in Organization.objects.values_list("id", flat=True):
        try:
            action(Actor.system(organization_id))
        except Exception:
            logger.exception("A scheduled task failed for organization %d", organization_id)
            failed.append(organization_id)
    # django-q2 stores a failed task's exception, and a database error can quote a row.
    if failed:
        raise RuntimeError(f"Failed for organizations {failed}; see the log.")
