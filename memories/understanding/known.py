"""What a model is told of an owner's memories, so that it uses their keys again."""

from collections.abc import Sequence

from memories.db.tenancy import tenant
from memories.index.conflict_candidates import Wanted, conflict_candidates
from memories.models import Shelf, Version
from memories.models.memory import has_status
from memories.providers.embeddings import embed
from memories.rules.vocabulary import MemoryType, Status
from memories.understanding.candidates import Turn
from memories.understanding.gist import gist

MOST_KEYS = 60
MOST_RELATED = 12
LENGTH = 300


def keys(shelf: Shelf) -> list[str]:
    """The latest to have been given a value."""
    active = Version.objects.filter(has_status(Status.ACTIVE), shelf_id=shelf.id)
    keyed = active.exclude(key="").exclude(memory_type=MemoryType.EVENT).order_by("-id")
    with tenant(shelf.organization_id):
        return list(keyed.values_list("key", flat=True)[:MOST_KEYS])


def related(shelf: Shelf, turns: Sequence[Turn]) -> list[tuple[str, str]]:
    vectors = embed(gist(turn.text, LENGTH) for turn in turns if turn.new and turn.by_user)
    with tenant(shelf.organization_id, by_index=True):
        nominees = conflict_candidates(
            [Wanted(shelf, vector=vector) for vector in vectors.values()]
        )
    found = {n.id: n for each in nominees for n in each if n.status == Status.ACTIVE}
    return [(n.key, n.content[:LENGTH]) for n in found.values()][:MOST_RELATED]
