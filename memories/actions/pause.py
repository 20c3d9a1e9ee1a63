"""What is set about an owner as a whole."""

from django.utils.translation import gettext as _

from audit import log
from audit.actors import Actor, Role
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.db.tenancy import tenant
from memories.errors import Forbidden
from memories.models import Owner
from memories.writing import shelves


def set_paused(actor: Actor, external_id: str, paused: bool) -> None:
    """Programs then write nothing about them, in any namespace. What is remembered stays in use."""
    access.require(actor, Permission.PAUSE)
    if not actor.all_namespaces and actor.role != Role.OWNER:
        raise Forbidden(_("A pause holds in every namespace, so it takes access to all of them."))
    with tenant(actor.organization_id):
        owner_ref = shelves.ensure_owners(actor.organization_id, [external_id])[external_id]
        access.require_own(actor, owner_ref)
        if Owner.objects.filter(id=owner_ref).exclude(paused=paused).update(paused=paused):
            event = Event.OWNER_PAUSED if paused else Event.OWNER_RESUMED
            log.record(actor, event, owner_ref=owner_ref)
