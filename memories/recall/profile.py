"""What an agent should know before anything has been asked."""

from collections.abc import Sequence

import numpy as np

from memories.index.shelf_index import MEMORY_TYPES
from memories.recall.ranking import FilteredIndex, Ranked
from memories.rules.vocabulary import MemoryType

PROFILE_TYPES = (MemoryType.CONSTRAINT, MemoryType.PREFERENCE, MemoryType.FACT)
_TIERS = np.array(
    [PROFILE_TYPES[::-1].index(kind) + 1 if kind in PROFILE_TYPES else 0 for kind in MEMORY_TYPES]
)


def profile(pools: Sequence[FilteredIndex], *, limit: int) -> list[Ranked]:
    """Constraints, then preferences, then facts. Within a type, by importance and then newest."""
    found = []
    for number, (index, mask, *_) in enumerate(pools):
        columns, rows = index.columns, np.flatnonzero(mask)
        importance = columns.importance[rows] * ~columns.unconfirmed[rows]
        dates = columns.occurred_at[rows]
        scores = (_TIERS[columns.memory_type[rows]] + importance / 2) / (len(PROFILE_TYPES) + 0.5)
        for at in np.lexsort((-dates, -scores))[:limit]:
            parts = {"importance": float(importance[at])}
            ranked = Ranked(columns.id[rows[at]].tobytes(), number, float(scores[at]), parts)
            found.append((-ranked.score, -dates[at], ranked.id, ranked))
    return [ranked for *_, ranked in sorted(found, key=lambda item: item[:3])[:limit]]
