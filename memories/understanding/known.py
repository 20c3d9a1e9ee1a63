"""What a model is told of an owner's memories, so that it can say which ones have changed."""

from collections.abc import Sequence
from itertools import zip_longest

from memories.db.tenancy import tenant
from memories.index.conflict_candidates import CandidateSearch, ConflictCandidate
from memories.models import Shelf, Version
from memories.models.memory import has_status
from memories.providers.embeddings import embed
from memories.rules.vocabulary import MemoryType, Status
from memories.understanding.gist import gist
from memories.understanding.local_reader import ReadTurn

MOST_KEYS = 60
MOST_RELATED = 30
FOR_EACH_STATEMENT = 8
LENGTH = 300


def keys(shelf: Shelf) -> list[str]:
    """The latest to have been given a value."""
    active = Version.objects.filter(has_status(Status.ACTIVE), shelf_id=shelf.id)
    keyed = active.exclude(key="").exclude(memory_type=MemoryType.EVENT).order_by("-id")
    with tenant(shelf.organization_id):
        return list(keyed.values_list("key", flat=True)[:MOST_KEYS])


def related(shelf: Shelf, read_turns: Sequence[ReadTurn]) -> list[ConflictCandidate]:
    """The nearest memories to each part of the new turns: every part's nearest, then its second."""
    texts = [
        gist(f"{read.question} {read.words(run)}", LENGTH)
        for read in read_turns
        for run in read.runs
    ]
    vectors = embed(texts)
    with tenant(shelf.organization_id, by_index=True):
        search = CandidateSearch(Shelf.objects.filter(id=shelf.id).first() or Shelf())
        near = [
            [each for each in search.near(text, vector) if _may_change(each)][:FOR_EACH_STATEMENT]
            for text, vector in vectors.items()
        ]
    found = {each.id: each for rank in zip_longest(*near) for each in rank if each}
    return list(found.values())[:MOST_RELATED]


def _may_change(candidate: ConflictCandidate) -> bool:
    labels = candidate.labels
    return candidate.status == Status.ACTIVE and (
        labels.extracted or labels.memory_type != MemoryType.EVENT
    )
