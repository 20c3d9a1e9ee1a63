"""Each process keeps the indexes of the shelves it searched lately.

An index holds vectors and hashes, never text, and nothing that it ranked is delivered until the
request's own transaction has shown it to be up to date.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from threading import Lock
from typing import Any

from cachetools import LRUCache
from django.conf import settings

from memories import sql
from memories.providers.embeddings import model_name
from memories.recall.index import Index
from memories.recall.reach import Reached
from memories.tenancy import tenant

CHUNK = 5_000
#: What a cached index costs besides its arrays.
OVERHEAD_BYTES = 8_000

# The columns of a Row. A vector from another model counts as none.
_ROWS = """
    SELECT uuid_send(version.id), entry.analysis,
        CASE WHEN entry.model = %(model)s THEN vector_send(entry.vector) END,
        version.memory_type, date_part('epoch', version.occurred_at), version.utc_offset,
        coalesce(date_part('epoch', version.expires_at), 'Infinity'), entry.session,
        version.importance, entry.use, entry.feedback, version.pinned
"""
_JOINED = """
    FROM memories_version version JOIN memories_indexentry entry ON entry.version_id = version.id
    WHERE version.shelf_id = %(shelf)s
"""
_ACTIVE = f"{_ROWS} {_JOINED} AND version.status = 'active'"
_CHANGED = f"{_ROWS}, version.status = 'active' {_JOINED} AND version.revision > %(revision)s"
# For each memory still in use, the statement that stood at the time. An event has one account.
_AS_OF = f"""
    {_ROWS} {_JOINED} AND version.id IN (
        SELECT DISTINCT ON (past.memory_id) past.id
        FROM memories_version past
        JOIN memories_version present ON present.memory_id = past.memory_id
        WHERE present.shelf_id = %(shelf)s AND present.status = 'active'
            AND coalesce(present.expires_at > now(), true)
            AND past.occurred_at <= %(moment)s
            AND (past.status = 'active'
                OR past.status IN ('superseded', 'historical') AND past.memory_type <> 'event')
        ORDER BY past.memory_id, past.status = 'active' DESC,
            past.occurred_at DESC, past.number DESC)
"""


@dataclass(frozen=True, slots=True)
class _Cached:
    revision: int
    index: Index


_guard = Lock()
# Threads that want the same cold shelf wait for one of them to load it.
_loading = [Lock() for _ in range(64)]


def current_index(shelf: Reached) -> Index:
    key = (shelf.shelf_id, model_name())
    if (cached := _get(key)) and cached.revision >= shelf.revision:
        return cached.index
    with _loading[shelf.shelf_id % len(_loading)], tenant(shelf.organization_id):
        cached = _get(key)
        if cached is None or cached.revision < shelf.erased_at_revision:
            cached = _Cached(shelf.revision, _load(_ACTIVE, shelf))
        elif cached.revision < shelf.revision:
            cached = _Cached(shelf.revision, _catch_up(cached, shelf))
        with _guard:
            _indexes()[key] = cached
    return cached.index


def past_index(shelf: Reached, moment: datetime) -> Index:
    return _load(_AS_OF, shelf, moment=moment)


def clear() -> None:
    with _guard:
        _indexes().clear()


def _load(query: str, shelf: Reached, **params: Any) -> Index:
    chunks = sql.stream(query, {"shelf": shelf.shelf_id, "model": model_name(), **params}, CHUNK)
    index = Index.build(next(chunks, []))
    for rows in chunks:
        index = index.changed((), rows)
    return index


def _catch_up(cached: _Cached, shelf: Reached) -> Index:
    index = cached.index
    params = {"shelf": shelf.shelf_id, "model": model_name(), "revision": cached.revision}
    for rows in sql.stream(_CHANGED, params, CHUNK):
        gone = [row[0] for row in rows if not row[-1]]
        index = index.changed(gone, [row[:-1] for row in rows if row[-1]])
    return index


def _get(key: tuple[int, str]) -> _Cached | None:
    with _guard:
        return _indexes().get(key)


@cache
def _indexes() -> LRUCache[tuple[int, str], _Cached]:
    budget = settings.RECALL_CACHE_MB * 2**20
    # A shelf larger than the whole budget is kept alone, rather than read again for each recall.
    return LRUCache(budget, lambda cached: min(cached.index.nbytes + OVERHEAD_BYTES, budget))
