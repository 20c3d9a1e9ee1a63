"""A memory that somebody calls wrong ranks lower at once, and waits for a reviewer."""

from uuid import UUID

from django.utils.translation import gettext as _

from audit.actors import Actor
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.actions.changes import Changes, changing
from memories.errors import Conflict
from memories.models import IndexEntry, Version
from memories.rules.vocabulary import Status


def flag_memory(actor: Actor, memory_id: UUID) -> None:
    access.require(actor, Permission.EDIT)
    with changing(actor, memory_id) as (changes, current):
        if current.status != Status.ACTIVE:
            raise Conflict(
                _("This memory is not in use, so it cannot be changed."), code="not_active"
            )
        flag(changes, current)


def flag(changes: Changes, version: Version) -> None:
    IndexEntry.objects.filter(version_id=version.id).update(feedback=-1)
    version.flagged_at = version.flagged_at or changes.now
    changes.touch(version)
    changes.log(Event.MEMORY_FLAGGED, version)


def unflag(changes: Changes, version: Version) -> None:
    IndexEntry.objects.filter(version_id=version.id).update(feedback=0)
    version.flagged_at = None
    changes.touch(version)
    changes.log(Event.MEMORY_UNFLAGGED, version)
