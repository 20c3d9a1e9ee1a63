"""Staff accounts. Nobody is given a password: each chooses their own through a link."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.actions import grants, links
from memories.actions.keys import create_key
from memories.actions.organizations import create_organization
from memories.errors import Conflict, Invalid, NotFound
from memories.inputs import NewKey, NewMember, NewOrganization
from memories.models import Member, SignInLink
from memories.tenancy import tenant

LINK_LIFETIME = timedelta(days=3)


def add_member(actor: Actor, new: NewMember) -> Member:
    access.require(actor, Permission.MANAGE)
    try:
        validate_email(new.email)
    except ValidationError:
        raise Invalid("is not an email address", field="email") from None
    with tenant(actor.organization_id):
        reach = grants.resolve(actor, new)
        member = Member(
            organization_id=actor.organization_id, email=new.email.lower(), role=new.role, **reach
        )
        member.set_unusable_password()
        try:
            member.save()
        except IntegrityError:
            raise Conflict(_("This address has an account already."), field="email") from None
        log.record(actor, Event.MEMBER_CREATED, member=str(member.id), role=new.role, **reach)
    return member


def remove_member(actor: Actor, email: str) -> None:
    """The account stays, switched off, so that the audit log can still name it."""
    with tenant(actor.organization_id):
        member = _managed(actor, email)
        member.is_active = False
        member.save(update_fields=["is_active"])
        SignInLink.objects.filter(member=member).delete()
        log.record(actor, Event.MEMBER_REMOVED, member=str(member.id))


def issue_password_link(actor: Actor, email: str) -> str:
    with tenant(actor.organization_id):
        member = _managed(actor, email)
        SignInLink.objects.filter(member=member).delete()
        log.record(actor, Event.MEMBER_LINK_ISSUED, member=str(member.id))
        return links.issue(SignInLink, LINK_LIFETIME, member=member)[1]


def choose_password(token: str, password: str) -> Member:
    with transaction.atomic():
        if (member := links.spend(SignInLink, token).member) is None:
            raise links.dead_link()
        set_password(member, password)
    return member


def set_password(member: Member, password: str) -> None:
    with tenant(member.organization_id):
        member.set_password(password)
        member.save(update_fields=["password"])
        log.record(member.actor, Event.MEMBER_PASSWORD_SET)


def issue_setup_link() -> str | None:
    """A link that creates the first admin, for as long as there is none. Earlier ones die."""
    SignInLink.objects.filter(member=None).delete()
    return None if _is_set_up() else links.issue(SignInLink, LINK_LIFETIME)[1]


def set_up(token: str, organization: str, email: str, password: str) -> tuple[Member, str]:
    """The first organization's admin, and an agent key to begin with."""
    with transaction.atomic():
        if links.spend(SignInLink, token).member or _is_set_up():
            raise links.dead_link()
        created = create_organization(NewOrganization.parse({"name": organization}))
        admin = add_member(
            Actor.operator(created.id), NewMember.parse({"role": "admin", "email": email})
        )
        set_password(admin, password)
        return admin, create_key(admin.actor, NewKey(role="agent", name="First key"))[1]


def _is_set_up() -> bool:
    return Member.objects.filter(role="admin", organization__is_demo=False).exists()


def _managed(actor: Actor, email: str) -> Member:
    access.require(actor, Permission.MANAGE)
    members = Member.objects.filter(organization=actor.organization_id, is_active=True)
    if (member := members.filter(email=email.strip().lower()).first()) is None:
        raise NotFound("names no member of this organization", field="email")
    return member
