"""What is left of a deleted memory: enough to know its words again, and no more."""

from datetime import datetime

from memories import sql
from memories.digests import digest
from memories.models import Memory, Tombstone, Version
from memories.rules import repeats
from memories.rules.vocabulary import Status


def leave(memory: Memory, deleted_at: datetime) -> None:
    """Past versions get one too, or an old source would bring back an old value as current."""
    marked = Tombstone.objects.filter(memory_id=memory.id).values("number")
    unmarked = Version.objects.filter(memory_id=memory.id).exclude(number__in=marked)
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
            rejected=version.status == Status.REJECTED,
        )
        for version in unmarked.defer("content")
    ]
    sql.save(sql.insert(stones))


def lift(memory: Memory) -> None:
    Tombstone.objects.filter(memory_id=memory.id).delete()


def covers(stone: Tombstone, draft: Version) -> bool:
    same_key = repeats.keys_agree(stone.key_digest, _key_digest(draft))
    return same_key and _attribute_digests(draft) <= set(stone.attribute_digests)


def _key_digest(version: Version) -> str:
    return version.key and digest("key", version.shelf_id, version.key)


def _attribute_digests(version: Version) -> set[str]:
    return {digest("attribute", version.shelf_id, d) for d in repeats.details(version.attributes)}
