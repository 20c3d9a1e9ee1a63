from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories.actions.namespaces import create_namespace
from memories.errors import Conflict, NotFound
from memories.inputs import DEFAULT_NAMESPACE, NewNamespace, NewOrganization
from memories.models import Organization
from memories.tenancy import tenant


def create_organization(new: NewOrganization, *, is_demo: bool = False) -> Organization:
    """Only whoever runs the server can, and until it exists there is no other actor."""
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


def operator_of(name: str) -> Actor:
    organization = Organization.objects.filter(name__iexact=name.strip()).first()
    if organization is None:
        raise NotFound("There is no organization of this name; `memoryhub org list` shows them.")
    return Actor.operator(organization.id)
