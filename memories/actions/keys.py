from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from audit import log
from audit.actors import Actor, ActorKind
from audit.events import Event
from memories import access, sql
from memories.access import Permission
from memories.actions import grants
from memories.digests import digest, new_token
from memories.errors import NotFound
from memories.inputs import NewKey
from memories.models import ApiKey
from memories.tenancy import tenant

_FIND = """
    SELECT organization_id, role, id, all_namespaces, namespace_ids, propose_ids
    FROM memories_apikey WHERE digest = %s AND revoked_at IS NULL
"""


def create_key(actor: Actor, new: NewKey) -> tuple[ApiKey, str]:
    """The key's row, and the key itself, which cannot be had again."""
    access.require(actor, Permission.MANAGE)
    secret = f"mh_{new_token()}"
    with tenant(actor.organization_id):
        reach = grants.resolve(actor, new)
        key = ApiKey.objects.create(
            organization_id=actor.organization_id,
            role=new.role,
            name=new.name,
            prefix=secret[:10],
            digest=digest("api key", secret),
            **reach,
        )
        log.record(actor, Event.KEY_CREATED, key=str(key.id), role=key.role, **reach)
    return key, secret


def list_keys(actor: Actor) -> QuerySet[ApiKey]:
    access.require(actor, Permission.MANAGE)
    return ApiKey.objects.filter(organization=actor.organization_id).order_by("id")


def revoke_key(actor: Actor, key_id: UUID) -> None:
    with tenant(actor.organization_id):
        key = list_keys(actor).filter(id=key_id)
        if key.filter(revoked_at=None).update(revoked_at=timezone.now()):
            log.record(actor, Event.KEY_REVOKED, key=str(key_id))
        elif not key.exists():
            raise NotFound("There is no such key.")


def authenticate(secret: str) -> Actor | None:
    for organization, role, key_id, everywhere, seen, proposed in sql.run(
        _FIND, [digest("api key", secret)]
    ):
        reach = (everywhere, frozenset(seen), frozenset(proposed))
        return Actor(organization, ActorKind.KEY, role, key_id, *reach)
    return None
