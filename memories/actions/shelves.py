"""Finding, making and locking shelves. Owners are locked first, then shelves, each in order."""

from collections.abc import Collection
from uuid import UUID

from memories import sql
from memories.models import Namespace, Owner, Shelf
from memories.models.base import new_id

#: A namespace and the caller's id for an owner, or None in a shared namespace.
Place = tuple[Namespace, str | None]

_FIND = """
    SELECT place.n - 1, shelf.id, shelf.owner_id
    FROM unnest(%s::bigint[], %s::text[]) WITH ORDINALITY AS place(namespace_id, external_id, n)
    CROSS JOIN LATERAL (
        SELECT shelf.id, shelf.owner_id
        FROM memories_owner owner JOIN memories_shelf shelf ON shelf.owner_id = owner.id
        WHERE owner.external_id = place.external_id AND shelf.namespace_id = place.namespace_id
        UNION ALL
        SELECT id, owner_id FROM memories_shelf
        WHERE place.external_id IS NULL AND owner_id IS NULL AND namespace_id = place.namespace_id
    ) shelf
"""
_LOCK = """
    SELECT id, revision, erased_at_revision FROM memories_shelf
    WHERE id = ANY(%s::bigint[]) ORDER BY id FOR NO KEY UPDATE
"""
# The needless update locks an owner who exists already, so that an erasure waits for us.
_ENSURE_OWNERS = """
    INSERT INTO memories_owner (id, organization_id, external_id, display_name)
    SELECT id, %s, external_id, '' FROM unnest(%s::uuid[], %s::text[]) AS given(id, external_id)
    ON CONFLICT (organization_id, external_id)
    DO UPDATE SET organization_id = excluded.organization_id
    RETURNING external_id, id
"""


def lock(shelves: Collection[Shelf]) -> bool:
    """Locks the shelves and refreshes their counters. False if one has been erased meanwhile."""
    rows = sql.run(_LOCK, [[shelf.id for shelf in shelves]])
    counters = {shelf_id: rest for shelf_id, *rest in rows}
    for shelf in shelves:
        shelf.revision, shelf.erased_at_revision = counters.get(shelf.id, (0, 0))
    return len(counters) == len(shelves)


def open_shelves(organization_id: int, wanted: Collection[Place]) -> dict[Place, Shelf]:
    """The locked shelf of each place, made with its owner if this is their first write."""
    places = list(wanted)
    while True:
        shelves = _find(organization_id, places)
        if missing := [place for place in places if place not in shelves]:
            _create(organization_id, missing)
        elif lock(shelves.values()):
            return shelves


def ensure_owners(organization_id: int, external_ids: Collection[str]) -> dict[str, UUID]:
    ordered = sorted(external_ids)
    return dict(sql.run(_ENSURE_OWNERS, [organization_id, [new_id() for _ in ordered], ordered]))


def find_owner(organization_id: int, external_id: str, *, locked: bool = False) -> Owner | None:
    owners = Owner.objects.select_for_update() if locked else Owner.objects.all()
    return owners.filter(organization_id=organization_id, external_id=external_id).first()


def _find(organization_id: int, places: list[Place]) -> dict[Place, Shelf]:
    rows = sql.run(_FIND, [[place[0].id for place in places], [place[1] for place in places]])
    return {
        places[n]: Shelf(
            id=shelf_id, organization_id=organization_id, owner_id=owner, namespace=places[n][0]
        )
        for n, shelf_id, owner in rows
    }


def _create(organization_id: int, places: list[Place]) -> None:
    owners = ensure_owners(organization_id, {owner for _, owner in places if owner})
    shelves = [
        Shelf(
            organization_id=organization_id, namespace=namespace, owner_id=owners.get(owner or "")
        )
        for namespace, owner in sorted(places, key=lambda place: (place[0].id, place[1] or ""))
    ]
    Shelf.objects.bulk_create(shelves, ignore_conflicts=True)
