"""Nominates the few stored statements that a new one might repeat or contradict."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from memories import sql
from memories.models import Shelf
from memories.providers.embeddings import model_name, similarity_floor
from memories.recall import cache
from memories.recall.index import TYPE_NUMBERS
from memories.recall.similarity import best
from memories.recall.vectors import Probe
from memories.rules import claims
from memories.rules.vocabulary import MemoryType

MOST_BY_MEANING = 3
MOST_BY_TOPIC = 8

_NOMINEES = f"""
    SELECT wanted.n, version.*
    FROM json_to_recordset(%s) AS wanted(n int, shelf_id bigint, topic bigint, nearest uuid[])
    CROSS JOIN LATERAL (
        SELECT unnest(wanted.nearest)
        UNION
        (SELECT id FROM memories_version
        WHERE topic = wanted.topic AND topic > 0 AND shelf_id = wanted.shelf_id
            AND status IN ('active', 'held', 'lapsed', 'rejected')
        ORDER BY id DESC LIMIT {MOST_BY_TOPIC})
    ) found(id)
    CROSS JOIN LATERAL (
        SELECT id, memory_id, status, content, memory_type, key, attributes
        FROM memories_version WHERE id = found.id AND coalesce(expires_at > now(), true)
        LIMIT 1) version
"""


class Wanted(NamedTuple):
    shelf: Shelf
    vector: np.ndarray | None
    topic: int = 0


@dataclass
class Nominee:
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


def nominate(wanted: Sequence[Wanted]) -> list[list[Nominee]]:
    """For each, the active versions nearest in meaning, and the latest on its topic."""
    by_shelf: dict[int, list[int]] = defaultdict(list)
    for n, each in enumerate(wanted):
        if each.vector is not None and each.shelf.revision:
            by_shelf[each.shelf.id].append(n)
    nearest: dict[int, list[str]] = {}
    for numbers in by_shelf.values():
        nearest.update(zip(numbers, _nearest([wanted[n] for n in numbers]), strict=True))

    asked = [
        {"n": n, "shelf_id": each.shelf.id, "topic": each.topic, "nearest": nearest.get(n, [])}
        for n, each in enumerate(wanted)
        if each.shelf.revision and (each.topic or nearest.get(n))
    ]
    nominees: list[list[Nominee]] = [[] for _ in wanted]
    known: dict[UUID, Nominee] = {}  # so that each is read once
    for n, *row in sql.run(_NOMINEES, [sql.as_json(asked)]) if asked else ():
        nominees[n].append(known.setdefault(row[0], Nominee(*row)))
    return nominees


def closest(cosines: np.ndarray) -> np.ndarray:
    """The positions of the few that are near enough to be about the same thing."""
    floor = similarity_floor()
    near = (cosines > (floor + (1 - floor) / 4 if floor else 0)).nonzero()[0]
    return near.take(best(cosines.take(near), MOST_BY_MEANING))


def _nearest(wanted: list[Wanted]) -> list[list[str]]:
    index = cache.writers_index(wanted[0].shelf, model_name(wanted[0].vector))
    eligible = index.alive & (index.columns.memory_type != TYPE_NUMBERS[MemoryType.EVENT])
    rows = (closest(index.scan(Probe.of(each.vector)) * eligible) for each in wanted)  # type: ignore[arg-type]
    return [[id.hex() for id in index.columns.id.take(found).tolist()] for found in rows]
