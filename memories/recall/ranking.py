"""The one ranking function: score, drop what is irrelevant, settle look-alikes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from memories.recall.index import TYPE_NUMBERS
from memories.recall.lookalikes import Originals, exact_match
from memories.recall.query import Query
from memories.recall.scope import Pool, Scope
from memories.recall.scoring import Scores
from memories.rules.vocabulary import MemoryType, Weights

__all__ = ["Pool", "Ranked", "Standing", "Weights", "rank", "standing"]

SHORTLIST = 40
# The shortlist is widened this many times when near-duplicates have filled it.
WIDENING = 10
# How far a total must rise to move the score from 0.5 to 0.73.
SCORE_SCALE = 4.0
# The lead that an exact match is given over the near miss it displaces.
EXACT_LEAD = 0.5


@dataclass(slots=True)
class Ranked:
    id: bytes
    pool: int
    score: float  # 0..1, comparable within one recall
    parts: dict[str, float]  # the raw "cosine", and the parts whose sum gives the score


@dataclass(slots=True)
class Standing(Ranked):
    reason: Literal["outranked", "irrelevant", "near_duplicate"]


def rank(
    query: Query, pools: Sequence[Pool], *, limit: int, now: float, similarity_floor: float | None
) -> list[Ranked]:
    """The memories in scope that are relevant to the query, best first."""
    scope = Scope.of(pools)
    if not scope.size:
        return []
    size = max(SHORTLIST, 2 * limit)
    ranking = _Ranking(Scores(query, scope, size=size, now=now, floor=similarity_floor), limit)
    crowded = len(ranking.repeats) > size // 2 and len(ranking.originals) < limit
    if crowded and ranking.scores.shortlist.size < scope.size:
        scores = Scores(query, scope, size=size * WIDENING, now=now, floor=similarity_floor)
        ranking = _Ranking(scores, limit)
    return ranking.describe((ranking.originals + ranking.recurrences)[:limit])


def standing(
    query: Query, pools: Sequence[Pool], id: bytes, *, now: float, similarity_floor: float | None
) -> Standing | None:
    """Why a memory that `rank` did not return was left out. None if it is not in scope."""
    scope = Scope.of(pools)
    if not scope.size or not (named := _positions(scope, id)):
        return None
    scores = Scores(query, scope, size=SHORTLIST, now=now, floor=similarity_floor, including=named)
    ranking = _Ranking(scores, scores.shortlist.size)
    position = _positions(scores.shortlist, id)[0]
    [ranked] = ranking.describe([position])
    found = Standing(id, ranked.pool, ranked.score, ranked.parts, "outranked")
    if position in ranking.repeats:
        found.reason = "near_duplicate"
    elif not scores.relevant[position]:
        found.reason = "irrelevant"
    return found


class _Ranking:
    """Goes down a shortlist by score until it has `limit` distinct memories."""

    def __init__(self, scores: Scores, limit: int) -> None:
        self.scores = scores
        self.originals: list[int] = []
        self.repeats: list[int] = []
        # Repeats that are the same event on another day. They count, but behind all the rest.
        self.recurrences: list[int] = []
        self._ids = scores.shortlist.column("id")
        self._adjustments: dict[int, dict[str, float]] = {}

        originals = Originals(scores.shortlist)
        occasions = []
        for position in self._by_score():
            original = originals.repeated_by(position)
            if original is None:
                self.originals.append(position)
                if len(self.originals) == limit:
                    break
            else:
                self.repeats.append(position)
                occasions.append((original, position))
        if occasions and len(self.originals) < limit:
            self._keep_recurrences(occasions)

    def describe(self, positions: list[int]) -> list[Ranked]:
        scores = self.scores
        described = []
        for position in positions:
            parts = dict(zip(scores.parts, scores.table[:, position].tolist(), strict=True))
            parts |= self._adjustments.get(position, {})
            score = 0.5 + math.tanh(sum(parts.values()) / SCORE_SCALE / 2) / 2
            pool, _ = scores.shortlist.locate(position)
            parts["cosine"] = float(scores.cosine[position])
            described.append(Ranked(self._ids[position].tobytes(), pool, score, parts))
        return described

    def _by_score(self) -> Iterator[int]:
        total = self.scores.total
        relevant = self.scores.relevant.nonzero()[0][::-1]  # so that ties go to the later row
        order = relevant[(-total.take(relevant)).argsort(kind="stable")].tolist()
        if order and (exact := exact_match(self.scores, order[0])) != order[0]:
            self._adjustments[exact] = {"exact": float(total[order[0]] - total[exact]) + EXACT_LEAD}
            order.remove(exact)
            yield exact
        yield from order

    def _keep_recurrences(self, occasions: list[tuple[int, int]]) -> None:
        shortlist, total = self.scores.shortlist, self.scores.total
        days = shortlist.column("day")
        events = shortlist.column("memory_type") == TYPE_NUMBERS[MemoryType.EVENT]
        lowest = total[self.originals].min()
        seen = {(original, days[original]) for original, _ in occasions}
        for original, position in occasions:
            if events[position] and (original, days[position]) not in seen:
                seen.add((original, days[position]))
                self.recurrences.append(position)
                lowest = min(lowest, total[position]) - 0.01
                self._adjustments[position] = {"repeat": float(lowest - total[position])}


def _positions(scope: Scope, id: bytes) -> list[int]:
    return (scope.column("id") == np.void(id)).nonzero()[0].tolist()
