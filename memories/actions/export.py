from typing import Any

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access, personal_data
from memories.access import Permission
from memories.actions.shelves import find_owner
from memories.tenancy import tenant


def export_owner(actor: Actor, external_id: str) -> dict[str, list[dict[str, Any]]]:
    """Every registered row about an owner, for answering an access request."""
    access.require(actor, Permission.ANSWER_OWNERS)
    with tenant(actor.organization_id):
        if (owner := find_owner(actor.organization_id, external_id)) is None:
            raise access.no_such_owner()
        log.record(actor, Event.OWNER_EXPORTED, owner_ref=owner.id)
        return personal_data.export_owner(owner.id)
