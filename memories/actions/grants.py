from typing import Any

from audit.actors import Actor
from memories import access
from memories.actions.namespaces import add_like_default
from memories.errors import Invalid
from memories.inputs import Grants
from memories.models import Namespace


def resolve(actor: Actor, grants: Grants) -> dict[str, Any]:
    """The columns of a key or member that say which namespaces it reaches, making any new one."""
    shared = set(Namespace.objects.filter(shared=True).values_list("name", flat=True))
    if not shared.issuperset(grants.propose):
        raise Invalid("may name only shared namespaces that exist", field="propose")
    add_like_default(actor, grants.namespaces)
    ids = dict(Namespace.objects.values_list("name", "id"))
    if not ids.keys() >= set(grants.namespaces):
        raise access.no_such_namespace("namespaces")
    return {
        "all_namespaces": (
            not grants.namespaces if grants.all_namespaces is None else grants.all_namespaces
        ),
        "namespace_ids": sorted({ids[name] for name in (*grants.namespaces, *grants.propose)}),
        "propose_ids": sorted({ids[name] for name in grants.propose}),
    }
