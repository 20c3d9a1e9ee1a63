"""Who is acting. Every action takes an actor, and every audit entry names one."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Role(TextChoices):
    AGENT = "agent", _("Agent")
    HOST = "host", _("Host application")
    REVIEWER = "reviewer", _("Reviewer")
    COMPLIANCE = "compliance", _("Compliance")
    ADMIN = "admin", _("Admin")
    OWNER = "owner", _("Owner")


#: The roles of programs, which act without a person checking each step.
PROGRAMS = (Role.AGENT, Role.HOST)
STAFF = (Role.REVIEWER, Role.COMPLIANCE, Role.ADMIN)


class ActorKind(TextChoices):
    KEY = "key", _("API key")
    MEMBER = "member", _("Staff member")
    OWNER = "owner", _("The owner")
    OPERATOR = "operator", _("Command line")
    SYSTEM = "system", _("Scheduled task")
    #: Whoever approved a version in the organization that it was exported from.
    IMPORTED = "imported", _("Imported")
    PROVIDER = "provider", _("Identity provider")


@dataclass(frozen=True, slots=True)
class Actor:
    organization_id: int
    kind: str
    role: str
    id: UUID | None = None
    #: Whether the actor has access to every unshared namespace, including ones created later.
    all_namespaces: bool = True
    namespace_ids: frozenset[int] = frozenset()
    #: The shared namespaces among `namespace_ids` that the actor may also propose to.
    propose_ids: frozenset[int] = frozenset()
    read_only: bool = False

    @classmethod
    def operator(cls, organization_id: int) -> "Actor":
        return cls(organization_id, ActorKind.OPERATOR, Role.ADMIN)

    @classmethod
    def system(cls, organization_id: int) -> "Actor":
        return cls(organization_id, ActorKind.SYSTEM, Role.ADMIN)

    @classmethod
    def provider(cls, organization_id: int) -> "Actor":
        return cls(organization_id, ActorKind.PROVIDER, Role.ADMIN)

    @property
    def oversees_all(self) -> bool:
        """Whether the actor sees the whole organization, shared namespaces included."""
        return self.all_namespaces and self.role in (Role.ADMIN, Role.COMPLIANCE)
