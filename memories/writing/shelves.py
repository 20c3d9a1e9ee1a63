"""Finding, making and locking shelves. Owners are locked first, then shelves, each in order."""

from collections.abc import Collection
from uuid import UUID

from memories.db import sql
from memories.models import Namespace, Owner, Shelf
from memories.models.base import new_id
from memories.models.pause import owner_digest

#: A namespace and the caller's id for an owner, or None in a shared namespace.
Place = tuple[Namespace, str | None]

# It locks all or nothing: owners may have to be made first, and their locks come first.
_OPEN = """
    WITH found AS MATERIALIZED (
        SELECT place.n, shelf.id, shelf.paused
        FROM json_to_recordset(%s) AS place(n int, namespace_id bigint, owner_id text)
        CROSS JOIN LATERAL (
            SELECT shelf.id, owner.paused
            FROM memories_owner owner JOIN memories_shelf shelf ON shelf.owner_id = owner.id
            WHERE owner.external_id = place.owner_id AND shelf.namespace_id = place.namespace_id
            UNION ALL
            SELECT id, false FROM memories_shelf
            WHERE place.owner_id IS NULL AND owner_id IS NULL AND namespace_id = place.namespace_id
        ) shelf
        ORDER BY shelf.id)
    SELECT found.n, found.paused, locked.* FROM found CROSS JOIN LATERAL (
        SELECT id, owner_id, revision, erased_at_revision FROM memories_shelf
        WHERE id = found.id FOR NO KEY UPDATE) locked
    WHERE (SELECT count(*) FROM found) = %s
"""
_LOCK = """
    SELECT id, revision, erased_at_revision FROM memories_shelf
    WHERE id = ANY(%s::bigint[]) ORDER BY id FOR NO KEY UPDATE
"""
# The needless update locks an owner who exists already, so that an erasure waits for us.
# One who was erased during a pause comes back paused.
_ENSURE_OWNERS = """
    INSERT INTO memories_owner (id, organization_id, external_id, display_name, paused)
    SELECT id, %s, external_id, '', EXISTS (
        SELECT FROM memories_pauseperiod WHERE owner_digest = given.digest AND ended_at IS NULL)
    FROM unnest(%s::uuid[], %s::text[], %s::bigint[]) AS given(id, external_id, digest)
    ON CONFLICT (organization_id, external_id)
    DO UPDATE SET organization_id = excluded.organization_id
    RETURNING external_id, id
"""


def lock(shelves: Collection[Shelf]) -> None:
    """Locks the shelves that are still there, and refreshes their counters."""
    rows = sql.run(_LOCK, [[shelf.id for shelf in shelves]])
    counters = {shelf_id: rest for shelf_id, *rest in rows}
    for shelf in shelves:
        shelf.revision, shelf.erased_at_revision = counters.get(shelf.id, (0, 0))


def open_shelves(organization_id: int, wanted: Collection[Place]) -> dict[Place, Shelf]:
    """The locked shelf of each place, made with its owner if this is their first write."""
    places = list(wanted)
    named = [{"n": n, "namespace_id": p[0].id, "owner_id": p[1]} for n, p in enumerate(places)]
    while len(rows := sql.run(_OPEN, [sql.as_json(named), len(places)])) < len(places):
        _create(organization_id, places)
    return {
        places[n]: Shelf(
            id=shelf_id,
            organization_id=organization_id,
            namespace=places[n][0],
            owner=owner_ref and Owner(id=owner_ref, external_id=places[n][1] or "", paused=paused),
            revision=revision,
            erased_at_revision=erased_at,
        )
        for n, paused, shelf_id, owner_ref, revision, erased_at in rows
    }


def ensure_owners(organization_id: int, external_ids: Collection[str]) -> dict[str, UUID]:
    ordered = sorted(external_ids)
    ids = [new_id() for _ in ordered]
    digests = [owner_digest(organization_id, external_id) for external_id in ordered]
    return dict(sql.run(_ENSURE_OWNERS, [organization_id, ids, ordered, digests]))


def find_owner(organization_id: int, external_id: str, *, locked: bool = False) -> Owner | None:
    owners = Owner.objects.select_for_update() if locked else Owner.objects.all()
    return owners.filter(organization_id=organization_id, external_id=external_id).first()


def _create(organization_id: int, places: list[Place]) -> None:
    owners = ensure_owners(organization_id, {owner for _, owner in places if owner})
    shelves = [
        Shelf(
            organization_id=organization_id, namespace=namespace, owner_id=owners.get(owner or "")
        )
        for namespace, owner in sorted(places, key=lambda place: (place[0].id, place[1] or ""))
    ]
    Shelf.objects.bulk_create(shelves, ignore_conflicts=True)
