from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.actions.accounts.namespaces import create_namespace
from memories.db.tenancy import tenant
from memories.errors import Conflict, NotFound
from memories.inputs import DEFAULT_NAMESPACE, NewNamespace, NewOrganization
from memories.inputs.accounts import OrganizationChange
from memories.models import Organization


def create_organization(new: NewOrganization, *, is_demo: bool = False) -> Organization:
    """Creates an organization. It takes no actor, because only the server's operator may do this
    and the organization has no members or keys yet."""
    with transaction.atomic():
        try:
            organization = Organization.objects.create(name=new.name, is_demo=is_demo)
        except IntegrityError:
            raise Conflict(_("An organization of this name exists already.")) from None
        operator = Actor.operator(organization.id)
        with tenant(organization.id):
            log.record(operator, Event.ORGANIZATION_CREATED)
            create_namespace(operator, NewNamespace(name=DEFAULT_NAMESPACE))
    return organization


def find_organization(actor: Actor) -> Organization:
    access.require(actor, Permission.MANAGE)
    return Organization.objects.get(id=actor.organization_id)


def lock_organization(actor: Actor) -> Organization:
    return Organization.objects.select_for_update(no_key=True).get(id=actor.organization_id)


def change_organization(actor: Actor, change: OrganizationChange) -> Organization:
    access.require(actor, Permission.MANAGE)
    origins = list(dict.fromkeys(change.frame_origins))
    with tenant(actor.organization_id):
        organization = lock_organization(actor)
        if origins != organization.frame_origins:
            organization.frame_origins = origins
            organization.save(update_fields=["frame_origins"])
            log.record(actor, Event.ORGANIZATION_CHANGED, frame_origins=len(origins))
    return organization


def operator_of(name: str) -> Actor:
    organization = Organization.objects.filter(name__iexact=name.strip()).first()
    if organization is None:
        raise NotFound("There is no organization of this name; `memoryhub org list` shows them.")
    return Actor.operator(organization.id)
