"""The rows that one recall may rank: an index for each shelf in scope, with the filters applied."""

from collections.abc import Collection, Sequence
from datetime import datetime

from memories.index import cache, history
from memories.index.shelf_index import Index
from memories.inputs import Question
from memories.providers.embeddings import similarity_floor
from memories.recall.filters import asked_path, path_matches, with_attributes
from memories.recall.other_records import without_other_records
from memories.recall.profile import PROFILE_TYPES
from memories.recall.query import Query
from memories.recall.ranking.results import FilteredIndex, Ranked, Results, rank
from memories.recall.scope import ScopedShelf
from memories.rules.validity import Validity
from memories.rules.vocabulary import MemoryType

RULE_TYPES = (MemoryType.CONSTRAINT, MemoryType.PROCEDURE)


class Pools:
    def __init__(
        self, question: Question, shelves: list[ScopedShelf], model: str, now: datetime
    ) -> None:
        self.question, self.shelves, self.model = question, shelves, model
        self.now, self.floor = now.timestamp(), similarity_floor()
        #: The versions chosen for another time, each with its period unless it is active.
        self.other_times: dict[bytes, Validity | None] = {}

        shelf_ids, attributes = [shelf.shelf_id for shelf in shelves], question.attributes or {}
        self._ids = self.paths = None
        if (path := asked_path(attributes)) is not None:
            self.paths = path_matches(shelf_ids, path)
            attributes = {name: value for name, value in attributes.items() if name != "paths"}
        if attributes:
            self._ids = with_attributes(shelf_ids, attributes)
        filtered = [self.filter(shelf, self._index(shelf)) for shelf in shelves]
        #: One for each shelf, in the same order.
        self.all = without_other_records(question.query, shelves, filtered)

    def rank(
        self, query: Query, limit: int, *, among: Sequence[FilteredIndex] = (), runners_up: int = 0
    ) -> Results:
        return rank(
            query,
            among or self.all,
            limit=limit,
            now=self.now,
            similarity_floor=self.floor,
            runners_up=runners_up,
        )

    def only(self, ids: Collection[bytes]) -> list[FilteredIndex]:
        return [p._replace(mask=p.mask & p.index.select(now=0, ids=ids)) for p in self.all]

    def without(self, ids: Collection[bytes]) -> list[FilteredIndex]:
        return [p._replace(mask=p.mask & ~p.index.select(now=0, ids=ids)) for p in self.all]

    def rules(self) -> list[FilteredIndex]:
        """The owners' constraints and procedures, and everything that is shared."""
        return [
            pool._replace(mask=pool.mask & pool.index.select(now=0, memory_types=RULE_TYPES))
            if shelf.owner_ref
            else pool
            for shelf, pool in zip(self.shelves, self.all, strict=True)
        ]

    def pinned(self) -> list[Ranked]:
        """The pinned memories in scope, which are returned whatever the query and the filters."""
        return [
            Ranked(version_id, number, 0.0, {})
            for number, (index, *_) in enumerate(self.all)
            for version_id in index.pinned(index.select(now=self.now))
        ]

    def admits(self, version_id: bytes) -> bool:
        """Whether a version is among the rows that the filters left."""
        return any(pool.mask.any() for pool in self.only([version_id]))

    def sizes(self) -> list[tuple[int, int]]:
        """For each shelf, how many memories are in use, and how many of them the filters left."""
        return [(int(p.index.select(now=self.now).sum()), int(p.mask.sum())) for p in self.all]

    def filter(
        self, shelf: ScopedShelf, index: Index, *, with_scheduled: bool = False
    ) -> FilteredIndex:
        question = self.question
        memory_types = question.memory_types
        if not question.query and memory_types is None:
            # A profile is about people: shared memories enter it only when pinned.
            memory_types = list(PROFILE_TYPES) if shelf.owner_ref or not question.owners else []
        mask = index.select(
            now=self.now,
            memory_types=memory_types,
            since=question.since.timestamp() if question.since else None,
            until=question.until.timestamp() if question.until else None,
            ids=self._ids,
            with_scheduled=with_scheduled,
        )
        if paths := self.paths:
            project_wide = index.select(now=0, memory_types=RULE_TYPES)
            project_wide &= ~index.select(now=0, ids=paths.placed)
            mask = mask & (project_wide | index.select(now=0, ids=paths.inside.union(paths.around)))
        policy = shelf.policy
        return FilteredIndex(index, mask, policy.weights, policy.half_lives)

    def _index(self, shelf: ScopedShelf) -> Index:
        if self.question.as_of is None:
            return cache.current_index(shelf, self.model)
        true_then = history.true_at(shelf.shelf_id, self.question.as_of)
        self.other_times |= true_then
        return cache.index_of(shelf.shelf_id, true_then, self.model)
