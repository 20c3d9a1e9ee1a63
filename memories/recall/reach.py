"""Which shelves one recall may search. Nothing outside them is ever read."""

from typing import NamedTuple
from uuid import UUID

from audit.actors import Actor
from memories import access, sql
from memories.errors import Invalid
from memories.inputs import Question
from memories.models.namespace import parse_policy
from memories.rules.policy import Policy

MAX_AWAITING = 20

# A key that a takeover attempt chose must not reach the agent either.
_SHELVES = f"""
    SELECT shelf.id, shelf.revision, shelf.erased_at_revision,
        space.id, space.name, space.settings::text, owner.id, owner.external_id,
        ARRAY(
            SELECT DISTINCT key FROM memories_version
            WHERE shelf_id = shelf.id AND status IN ('held', 'lapsed') AND status = 'held'
                AND key <> '' AND reason <> 'takeover' AND coalesce(expires_at > now(), true)
            ORDER BY key LIMIT {MAX_AWAITING})
    FROM memories_owner owner
    JOIN memories_shelf shelf ON shelf.owner_id = owner.id
    JOIN memories_namespace space ON space.id = shelf.namespace_id
    WHERE owner.organization_id = %(organization)s AND owner.external_id = ANY(%(owners)s::text[])
    UNION ALL
    SELECT shelf.id, shelf.revision, shelf.erased_at_revision,
        space.id, space.name, space.settings::text, NULL, NULL, '{{}}'
    FROM memories_namespace space
    JOIN memories_shelf shelf ON shelf.namespace_id = space.id AND shelf.owner_id IS NULL
    WHERE space.organization_id = %(organization)s AND space.shared
"""


class Reached(NamedTuple):
    shelf_id: int
    revision: int
    erased_at_revision: int
    namespace_id: int
    namespace: str
    settings: str
    owner_ref: UUID | None
    owner_id: str | None
    #: Keys that have a value waiting for review.
    awaiting: list[str]

    @property
    def policy(self) -> Policy:
        return parse_policy(self.settings)


def reach(actor: Actor, question: Question) -> list[Reached]:
    owners = [*filter(None, [question.owner_id]), *question.related_owner_ids]
    rows = sql.run(_SHELVES, {"organization": actor.organization_id, "owners": owners})
    named = question.namespaces
    shelves = [
        shelf
        for shelf in map(Reached._make, sorted(rows))
        if access.sees(actor, shelf.namespace_id, shared=shelf.owner_ref is None)
        and (named is None or shelf.namespace in named)
    ]
    if named and not {shelf.namespace for shelf in shelves}.issuperset(named):
        _check_names(actor, named, needs_owner=not owners)
    elif not owners and not named:
        raise _owner_required()
    return shelves


def _check_names(actor: Actor, names: list[str], *, needs_owner: bool) -> None:
    """A namespace in which nothing is stored yet is fine; a misspelt one is not."""
    shared = {namespace.name: namespace.shared for namespace in access.namespaces(actor)}
    if not shared.keys() >= set(names):
        raise access.no_such_namespace("namespaces")
    if needs_owner and not all(shared[name] for name in names):
        raise _owner_required()


def _owner_required() -> Invalid:
    return Invalid("is required, unless `namespaces` names shared ones alone", field="owner_id")
