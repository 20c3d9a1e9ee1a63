"""Chooses the versions for one recall: its results, its profile, and what goes with them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, zip_longest
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from django.utils.functional import cached_property

from memories.inputs import Question
from memories.language.emoji import emoji
from memories.providers.embeddings import model_name
from memories.recall import other_times
from memories.recall.descriptions import description_vectors
from memories.recall.filters import PathMatches
from memories.recall.pools import Pools
from memories.recall.profile import by_priority, standing_profile
from memories.recall.query import Query, parse_query
from memories.recall.ranking.results import (
    Ranked,
    RankExplanation,
    Results,
    rank_explanation,
    rank_explanations,
)
from memories.recall.ranking.scoring import expected_spread
from memories.recall.scope import ScopedShelf
from memories.recall.subjects import formal_terms, has_whole_term
from memories.rules.vocabulary import MemoryType

#: How many results a question gets that asks for a list, unless it gives `top_k`.
LIST_LENGTH = 30
MOST_PATH_RULES = 8
MOST_RELATED = 15


class Wording(NamedTuple):
    text: str
    vector: np.ndarray | None


class Search:
    """`wordings` holds the query or, for a follow-up, its one or two forms. It may be empty."""

    def __init__(
        self,
        question: Question,
        wordings: Sequence[Wording],
        shelves: list[ScopedShelf],
        now: datetime,
        *,
        with_related: bool = False,
    ) -> None:
        self.question = question
        self._zone = ZoneInfo(question.time_zone) if question.time_zone else UTC
        today = (question.as_of or now).astimezone(self._zone).date()
        self._queries = [parse_query(text, vector, today) for text, vector in wordings]
        self._query = self._queries[0] if wordings else None
        model = model_name(wordings[0].vector if wordings else None)
        self.pools = Pools(question, shelves, model, now)

        any_number = "top_k" not in question.model_fields_set
        self.wants_list = bool(self._query and self._query.wants_list) and any_number
        self._limit = LIST_LENGTH if self.wants_list else question.top_k
        self._most_related = MOST_RELATED if with_related and any_number else 0

    def results(self) -> list[Ranked]:
        return self._results.ranked

    @property
    def truncated(self) -> bool:
        return self._results.truncated

    def related(self) -> Sequence[Ranked]:
        """The next nearest memories, which a prompt can afford although they may be of no use.

        People seldom say things in the words that they later ask with: nothing in "first week at
        Northstar done" answers "who is my employer?", except to the agent's own model.
        """
        query = self._query
        if not (self._most_related and query):
            return []
        # Any one sign alone also fits small talk, or a question about the world.
        signs = (query.is_question, query.names_owner, bool(self._nearest.ranked))
        return self._nearest.runners_up if sum(signs) >= 2 else []

    def scheduled(self, delivered: Sequence[Ranked]) -> list[Ranked]:
        """Values that are not true yet: those that match the query, and others' successors."""
        matches = other_times.scheduled_matches(self.pools, self._query) if self._query else []
        return _distinct(matches + other_times.scheduled_successors(self.pools, delivered))

    def profile(self) -> list[Ranked]:
        """The standing memories, whatever the query. Of the filters, only a path applies."""
        if self.pools.paths is None:
            return self._standing
        return _distinct([*self._path_rules(self.pools.paths), *self._standing])

    @cached_property
    def _results(self) -> Results:
        limit = self._limit
        if self._query is None:
            return Results(self._unasked(limit))
        if not (any(map(str.isalnum, self.question.query)) or emoji(self.question.query)):
            return Results([])
        found = self._with_subjects(self._nearest, self._query, limit)
        if former := other_times.former_matches(self.pools, self._query, limit, self._zone):
            places = max(limit - len(found.ranked), (limit + 1) // 2)
            both = _in_this_order(former[:places] + found.ranked)
            found = Results(both[:limit], found.truncated or len(former + found.ranked) > limit)
        if self.pools.paths is None:
            return found
        # A rule holds for a file whatever is asked about it, so it need not be relevant.
        rules = self._path_rules(self.pools.paths)
        spare = max(limit // 2, limit - len(found.ranked))
        ruling = {rule.id for rule in rules[:spare]}
        others = [each for each in found.ranked if each.id not in ruling]
        cut = {each.id for each in others[limit - len(ruling) :]}
        kept = [each for each in found.ranked if each.id not in cut]
        last = [replace(rule, score=0.0) for rule in rules[:spare]]
        return Results(_distinct(kept + last), found.truncated or bool(cut))

    def _with_subjects(self, found: Results, query: Query, limit: int) -> Results:
        """Adds the best memory that has a formal word for what a colloquial query is about."""
        if not (subjects := formal_terms(self.question.query)):
            return found
        # The glossary only guesses. So a result that has the query's own words gives up its place
        # to a rule alone, which the agent must not miss.
        is_full = len(found.ranked) == limit and self._has_words_of(query, found.ranked[-1])
        among = self.pools.rules() if is_full else self.pools.all
        ranked = {each.id for each in found.ranked}
        added = []
        for words in subjects:
            formal = parse_query(words, None, query.today)
            best = self.pools.rank(formal, 1, among=among).ranked
            added += [each for each in best if each.id not in ranked and self._is_on(words, each)]
        if not added:
            return found
        kept = found.ranked[: max(limit - len(added), 1)]
        return Results(_in_this_order(kept + added)[:limit], found.truncated)

    def _is_on(self, subject: str, memory: Ranked) -> bool:
        """One word of "working hours" is enough for a rule, but any memory may speak of hours."""
        index, rules, *_ = self.pools.rules()[memory.pool]
        row = index.row_of(memory.id)
        return bool(rules[row]) or has_whole_term(index.codes(row), subject)

    def _has_words_of(self, query: Query, result: Ranked) -> bool:
        by_keywords = replace(query, vector=None)
        return bool(self.pools.rank(by_keywords, 1, among=self.pools.only([result.id])).ranked)

    def _path_rules(self, paths: PathMatches) -> list[Ranked]:
        """What holds for the path, from the nearest folder outwards to the whole project."""
        nearest = {id: place for place, id in enumerate(paths.around)}
        own = by_priority(self.pools.only(nearest), [], limit=len(nearest))
        own.sort(key=lambda rule: nearest[rule.id])
        wide = by_priority(self.pools.without(paths.placed), [], limit=MOST_PATH_RULES)
        return own[:MOST_PATH_RULES] + wide

    @cached_property
    def _nearest(self) -> Results:
        limit = self._limit
        if len(self._queries) == 1:
            return self.pools.rank(self._queries[0], limit, runners_up=self._most_related)
        found = [self.pools.rank(query, limit) for query in self._queries]
        in_turn = [*filter(None, chain(*zip_longest(*(each.ranked for each in found))))]
        return Results(_in_this_order(in_turn)[:limit], any(each.truncated for each in found))

    def _unasked(self, limit: int) -> list[Ranked]:
        if self.pools.paths is None:
            return by_priority(self.pools.all, self._standing, limit=limit)
        # The project's rules may take half of the places, or they would crowd out the path's own.
        own = by_priority(self.pools.only(self.pools.paths.placed), [], limit=limit)
        wide = by_priority(self.pools.without(self.pools.paths.placed), [], limit=limit)
        wide = wide[: max(limit // 2, limit - len(own))]
        return sorted(own[: limit - len(wide)] + wide, key=lambda each: -each.score)

    @cached_property
    def _standing(self) -> list[Ranked]:
        """From the owner's memories and the related owners' constraints. Shared ones need a pin."""
        pools = []
        for shelf, pool in zip(self.pools.shelves, self.pools.all, strict=True):
            kinds = None if shelf.owner == 0 else [MemoryType.CONSTRAINT] if shelf.owner else []
            mask = pool.index.select(now=self.pools.now, memory_types=kinds)
            if self.pools.paths:
                mask = mask & ~pool.index.select(now=0, ids=self.pools.paths.placed)
            pools.append(pool._replace(mask=mask))
        if not any(pool.mask.any() for pool in pools):
            return []
        return standing_profile(pools, description_vectors(), expected_spread(self.pools.floor))

    def rank_explanation(self, version_id: bytes) -> RankExplanation | None:
        if self._query is None:
            return None
        return rank_explanation(
            self._query,
            self.pools.all,
            version_id,
            now=self.pools.now,
            similarity_floor=self.pools.floor,
        )

    def rank_explanations(self) -> list[RankExplanation]:
        """An explanation for every shortlisted version, worded as if none had been returned."""
        if self._query is None:
            return []
        return rank_explanations(
            self._query, self.pools.all, now=self.pools.now, similarity_floor=self.pools.floor
        )


def _in_this_order(found: list[Ranked]) -> list[Ranked]:
    """Scores of two searches do not compare, so they are handed out again in the given order."""
    found = _distinct(found)
    scores = sorted((each.score for each in found), reverse=True)
    return [replace(each, score=score) for each, score in zip(found, scores, strict=True)]


def _distinct(found: list[Ranked]) -> list[Ranked]:
    first: dict[bytes, Ranked] = {}
    for each in found:
        first.setdefault(each.id, each)
    return list(first.values())
