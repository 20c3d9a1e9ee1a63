"""What is left of a deleted memory: enough to know its words again, and no more."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from memories import sql
from memories.digests import digest
from memories.models import Memory, Tombstone, Version
from memories.rules import repeats

_ANY = """
    SELECT stone.id FROM unnest(%s::bigint[], %s::text[]) AS draft(shelf_id, fingerprint)
    JOIN memories_tombstone stone USING (shelf_id, fingerprint)
"""


def leave(memory: Memory, deleted_at: datetime) -> None:
    """Past versions get one too, or an old source would bring back an old value as current."""
    lift(memory)
    stones = [
        Tombstone(
            organization_id=memory.organization_id,
            shelf_id=memory.shelf_id,
            memory_id=memory.id,
            number=version.number,
            fingerprint=version.fingerprint,
            key_digest=_key_digest(version),
            attribute_digests=sorted(_attribute_digests(version)),
            deleted_at=deleted_at,
        )
        for version in Version.objects.filter(memory_id=memory.id).defer("content")
    ]
    sql.insert(stones)


def lift(memory: Memory) -> None:
    Tombstone.objects.filter(memory_id=memory.id).delete()


def matching(drafts: Sequence[Version]) -> dict[str, list[Tombstone]]:
    rows = sql.run(_ANY, [[d.shelf_id for d in drafts], [d.fingerprint for d in drafts]])
    found = defaultdict(list)
    for stone in Tombstone.objects.filter(id__in=[row[0] for row in rows]) if rows else ():
        found[stone.fingerprint].append(stone)
    return found


def covers(stone: Tombstone, draft: Version) -> bool:
    same_key = repeats.keys_agree(stone.key_digest, _key_digest(draft))
    return same_key and _attribute_digests(draft) <= set(stone.attribute_digests)


def _key_digest(version: Version) -> str:
    return version.key and digest("key", version.shelf_id, version.key)


def _attribute_digests(version: Version) -> set[str]:
    return {digest("attribute", version.shelf_id, d) for d in repeats.details(version.attributes)}
