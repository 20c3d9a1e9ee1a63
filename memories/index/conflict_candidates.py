"""Nominates the few stored statements that a new one might repeat or contradict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from memories.db import sql
from memories.index import cache
from memories.index.shelf_index import TYPE_NUMBERS, Index
from memories.index.vectors import Probe, best
from memories.models import Shelf
from memories.providers.embeddings import model_name, similarity_floor
from memories.rules import claims
from memories.rules.vocabulary import MemoryType

MOST_BY_MEANING = 5
MOST_BY_TOPIC = 8

_NOMINEES = f"""
    SELECT wanted.n, version.*
    FROM json_to_recordset(%s) AS wanted(n int, shelf_id bigint, topics bigint[], nearest uuid[])
    CROSS JOIN LATERAL (
        SELECT unnest(wanted.nearest)
        UNION
        SELECT latest.id FROM unnest(wanted.topics) AS asked(digest) CROSS JOIN LATERAL (
            SELECT version.id FROM memories_topic topic
            CROSS JOIN LATERAL (
                SELECT * FROM memories_version WHERE id = topic.version_id LIMIT 1) version
            WHERE topic.digest = asked.digest AND shelf_id = wanted.shelf_id
                AND status IN ('active', 'held', 'lapsed', 'rejected')
            ORDER BY topic.version_id DESC LIMIT {MOST_BY_TOPIC}) latest
    ) found(id)
    CROSS JOIN LATERAL (
        SELECT id, memory_id, status, content, memory_type, key, attributes
        FROM memories_version WHERE id = found.id AND coalesce(expires_at > now(), true)
        LIMIT 1) version
"""


class Wanted(NamedTuple):
    shelf: Shelf
    topics: Sequence[int] = ()
    #: For words that share no topic with what they are about, such as "stop emailing them".
    vector: np.ndarray | None = None


@dataclass
class ConflictCandidate:
    """As much of a version as it takes to compare it."""

    id: UUID
    memory_id: UUID
    status: str
    content: str
    memory_type: str
    key: str
    attributes: dict[str, Any]

    @cached_property
    def reading(self) -> claims.Reading:
        return claims.read(self.content)


def conflict_candidates(wanted: Sequence[Wanted]) -> list[list[ConflictCandidate]]:
    """For each, the latest versions on its topics, and the active ones nearest to its vector."""
    indexes: dict[int, Index] = {}
    asked = []
    for n, (shelf, topics, vector) in enumerate(wanted):
        nearest = []
        if vector is not None and shelf.revision:
            if shelf.id not in indexes:
                indexes[shelf.id] = cache.writers_index(shelf, model_name(vector))
            nearest = _nearest(indexes[shelf.id], vector)
        if shelf.revision:
            asked.append({"n": n, "shelf_id": shelf.id, "topics": topics, "nearest": nearest})

    nominees: list[list[ConflictCandidate]] = [[] for _ in wanted]
    known: dict[UUID, ConflictCandidate] = {}  # so that each is read once
    for n, *row in sql.run(_NOMINEES, [sql.as_json(asked)]) if asked else ():
        nominees[n].append(known.setdefault(row[0], ConflictCandidate(*row)))
    return nominees


def _nearest(index: Index, vector: np.ndarray) -> list[str]:
    cosines = index.scan(Probe.of(vector))
    eligible = index.alive & (index.columns.memory_type != TYPE_NUMBERS[MemoryType.EVENT])
    near = (eligible & (cosines > (similarity_floor() or 0))).nonzero()[0]
    rows = near.take(best(cosines.take(near), MOST_BY_MEANING))
    return [id.hex() for id in index.columns.id.take(rows).tolist()]
