"""Those who can sign in: keys and staff. Looking one up is what tells us the tenant."""

from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q, TextChoices
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from audit.actors import Actor, ActorKind, Role
from memories.models.base import new_id
from memories.models.organization import Organization


class Principal(models.Model):
    read_before_tenant = True
    kind: ClassVar[ActorKind]

    id = models.UUIDField(primary_key=True, default=new_id)
    organization = models.ForeignKey(Organization, models.PROTECT)
    role = models.TextField(choices=Role)
    all_namespaces = models.BooleanField(default=True)
    namespace_ids = ArrayField(models.BigIntegerField(), default=list)
    propose_ids = ArrayField(models.BigIntegerField(), default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def actor(self) -> Actor:
        return Actor(
            self.organization_id,
            self.kind,
            self.role,
            self.id,
            self.all_namespaces,
            frozenset(self.namespace_ids),
            frozenset(self.propose_ids),
        )


class KeyStatus(TextChoices):
    ACTIVE = "active", _("In use")
    #: Rotated, and working until its overlap ends.
    EXPIRING = "expiring", _("Being replaced")
    REPLACED = "replaced", _("Replaced")
    REVOKED = "revoked", _("Revoked")


def key_works(prefix: str = "") -> Q:
    """Also true of a relation that leads to no key."""
    return Q(**{f"{prefix}revoked_at": None}) & (
        Q(**{f"{prefix}expires_at": None}) | Q(**{f"{prefix}expires_at__gt": Now()})
    )


class ApiKey(Principal):
    kind = ActorKind.KEY

    name = models.TextField(default="")
    #: The key's first characters, to tell keys apart. The rest is stored only as a keyed hash.
    prefix = models.TextField()
    digest = models.TextField(unique=True)
    revoked_at = models.DateTimeField(null=True)
    #: Set by rotating it: when the overlap with its successor ends.
    expires_at = models.DateTimeField(null=True)
    #: To the minute.
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name or f"{self.prefix}…"

    @property
    def status(self) -> KeyStatus:
        if self.revoked_at:
            return KeyStatus.REVOKED
        if self.expires_at is None:
            return KeyStatus.ACTIVE
        return KeyStatus.EXPIRING if self.expires_at > timezone.now() else KeyStatus.REPLACED

    @property
    def works(self) -> bool:
        return self.status in (KeyStatus.ACTIVE, KeyStatus.EXPIRING)


class MemberStatus(TextChoices):
    INVITED = "invited", _("Invited")
    ACTIVE = "active", pgettext_lazy("member", "Active")
    REMOVED = "removed", _("Removed")


class Member(Principal, AbstractBaseUser):
    """An address has a separate account, and password, in each organization that invites it.

    So an invitation neither reveals nor touches an account elsewhere.
    """

    kind = ActorKind.MEMBER

    email = models.EmailField()
    is_active = models.BooleanField(default=True)

    USERNAME_FIELD = "email"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["email", "organization"], name="member_address")
        ]

    def __str__(self) -> str:
        return self.email

    @property
    def status(self) -> MemberStatus:
        if not self.is_active:
            return MemberStatus.REMOVED
        return MemberStatus.ACTIVE if self.has_usable_password() else MemberStatus.INVITED

    @property
    def is_full_admin(self) -> bool:
        return self.is_active and self.role == Role.ADMIN and self.all_namespaces
