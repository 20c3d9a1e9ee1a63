"""Runs one recall over the shelves in scope: applies the filters, then ranks."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np

from memories.index import cache
from memories.inputs import Question
from memories.providers.embeddings import model_name, similarity_floor
from memories.recall.filters import with_attributes
from memories.recall.other_records import without_other_records
from memories.recall.profile import PROFILE_TYPES, profile
from memories.recall.query import parse_query
from memories.recall.ranking import (
    FilteredIndex,
    Ranked,
    RankExplanation,
    rank,
    rank_explanation,
    rank_explanations,
)
from memories.recall.scope import ScopedShelf


class Search:
    def __init__(
        self,
        question: Question,
        vector: np.ndarray | None,
        shelves: list[ScopedShelf],
        now: datetime,
    ) -> None:
        self.question, self.shelves = question, shelves
        self._now = now.timestamp()
        self._floor, self._model = similarity_floor(), model_name(vector)
        zone = ZoneInfo(question.time_zone) if question.time_zone else UTC
        today = (question.as_of or now).astimezone(zone).date()
        self._query = parse_query(question.query, vector, today) if question.query else None
        self._ids = None
        if question.attributes:
            self._ids = with_attributes([shelf.shelf_id for shelf in shelves], question.attributes)
        pools = [self._pool(shelf) for shelf in shelves]
        self.pools = without_other_records(question.query or "", shelves, pools)

    def results(self) -> list[Ranked]:
        limit = self.question.top_k
        if self._query is None:
            return profile(self.pools, limit=limit)
        if not any(map(str.isalnum, self.question.query)):
            return []  # an embedding model would find matches even for "???"
        return rank(
            self._query, self.pools, limit=limit, now=self._now, similarity_floor=self._floor
        )

    def pinned(self) -> list[Ranked]:
        """The pinned memories in scope, which are returned whatever the query and the filters."""
        return [
            Ranked(version_id, number, 0.0, {})
            for number, (index, *_) in enumerate(self.pools)
            for version_id in index.pinned(index.select(now=self._now))
        ]

    def admits(self, version_id: bytes) -> bool:
        """Whether a version is among the rows that the filters left."""
        return any(
            (index.select(now=self._now, ids=[version_id]) & mask).any()
            for index, mask, *_ in self.pools
        )

    def rank_explanation(self, version_id: bytes) -> RankExplanation | None:
        if self._query is None:
            return None
        return rank_explanation(
            self._query, self.pools, version_id, now=self._now, similarity_floor=self._floor
        )

    def rank_explanations(self) -> list[RankExplanation]:
        """An explanation for every shortlisted version, worded as if none had been returned."""
        if self._query is None:
            return []
        return rank_explanations(
            self._query, self.pools, now=self._now, similarity_floor=self._floor
        )

    def sizes(self) -> list[tuple[int, int]]:
        """For each shelf, how many memories are in use, and how many of them the filters left."""
        return [
            (int(index.select(now=self._now).sum()), int(mask.sum()))
            for index, mask, *_ in self.pools
        ]

    def _pool(self, shelf: ScopedShelf) -> FilteredIndex:
        question = self.question
        if question.as_of:
            index = cache.past_index(shelf, self._model, question.as_of)
        else:
            index = cache.current_index(shelf, self._model)
        memory_types = question.memory_types
        if self._query is None and memory_types is None:
            # A profile is about people: shared memories enter it only when pinned.
            memory_types = list(PROFILE_TYPES) if shelf.owner_ref or not question.owners else []
        mask = index.select(
            now=self._now,
            memory_types=memory_types,
            since=question.since.timestamp() if question.since else None,
            until=question.until.timestamp() if question.until else None,
            ids=self._ids,
        )
        policy = shelf.policy
        return FilteredIndex(index, mask, policy.weights, policy.half_lives)
