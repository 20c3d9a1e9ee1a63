"""The one ranking function."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from memories.recall.query import Query
from memories.recall.scope import Pool, Scope
from memories.rules.vocabulary import Weights

__all__ = ["Pool", "Ranked", "Standing", "Weights", "rank", "standing"]


@dataclass(slots=True)
class Ranked:
    id: bytes
    pool: int
    score: float
    parts: dict[str, float]


@dataclass(slots=True)
class Standing(Ranked):
    reason: Literal["outranked", "irrelevant", "near_duplicate"]


def rank(
    query: Query, pools: Sequence[Pool], *, limit: int, now: float, similarity_floor: float | None
) -> list[Ranked]:
    if not any(pool.mask.any() for pool in pools):
        return []
    scope = Scope(pools)
    found = scope.occurrences(query.codes)
    keywords = found.total(query.weights * np.log((scope.size + 1) / (found.counts + 0.5)))
    cosine = np.zeros(scope.size) if query.vector is None else scope.cosines(query.vector)
    score = np.tanh(np.maximum(cosine, 0) + keywords / 100)
    relevant = (keywords > 0) | (cosine > (similarity_floor or 0))
    best = np.argsort(-score)
    best = best[relevant[best]][:limit]
    return [
        Ranked(id, int(scope.pool[at]), float(score[at]), {"cosine": float(cosine[at])})
        for id, at in zip(scope.column("id", best).tolist(), best, strict=True)
    ]


def standing(
    query: Query, pools: Sequence[Pool], id: bytes, *, now: float, similarity_floor: float | None
) -> Standing | None:
    for found in rank(query, pools, limit=10**9, now=now, similarity_floor=similarity_floor):
        if found.id == id:
            return Standing(id, found.pool, found.score, found.parts, "outranked")
    return Standing(id, 0, 0.0, {}, "irrelevant")
