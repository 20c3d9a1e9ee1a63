"""Those who can sign in: keys and staff. Looking one up is what tells us the tenant."""

from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.db import models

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


class ApiKey(Principal):
    kind = ActorKind.KEY

    name = models.TextField(default="")
    #: The key's first characters, to tell keys apart. The rest is stored only as a keyed hash.
    prefix = models.TextField()
    digest = models.TextField(unique=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name or f"{self.prefix}…"


class Members(BaseUserManager["Member"]):
    def get_by_natural_key(self, email: str | None) -> "Member":
        return self.get(email=(email or "").strip().lower())


class Member(Principal, AbstractBaseUser):
    kind = ActorKind.MEMBER

    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)

    USERNAME_FIELD = "email"
    objects = Members()

    def __str__(self) -> str:
        return self.email
