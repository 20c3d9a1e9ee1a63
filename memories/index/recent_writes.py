"""The shelves that this process has written to since it last read their revisions.

Recall first tries the revisions that it saw last time. This list spares it a try that is sure to
fail. It is only a hint: the database checks the revisions before anything is delivered.
"""

from collections.abc import Iterable
from threading import Lock

from cachetools import LRUCache

_shelf_ids: LRUCache[int, None] = LRUCache(10_000)
_guard = Lock()


def note(shelf_ids: Iterable[int]) -> None:
    with _guard:
        _shelf_ids.update(dict.fromkeys(shelf_ids))


def forget(shelf_ids: Iterable[int]) -> None:
    with _guard:
        for shelf_id in shelf_ids:
            _shelf_ids.pop(shelf_id, None)


def include(shelf_ids: Iterable[int]) -> bool:
    with _guard:
        return any(shelf_id in _shelf_ids for shelf_id in shelf_ids)
