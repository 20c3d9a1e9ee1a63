"""The rows that one recall may see, from all its pools, laid end to end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from memories.recall.index import Index
from memories.rules.vocabulary import Weights


class Pool(NamedTuple):
    index: Index
    mask: np.ndarray  # from index.select()
    weights: Weights


class Scope:
    """Gives each row in scope a position. The turns of a session are next to each other.

    Ranking reads the indexes only through this, so other rows cannot affect it.
    """

    def __init__(self, pools: Sequence[Pool]) -> None:
        self.pools = pools
        self._rows = [index.order[mask.take(index.order)] for index, mask, _ in pools]
        sizes = [len(rows) for rows in self._rows]
        self.size = sum(sizes)
        self.pool = np.arange(len(pools)).repeat(sizes)  # by position
        self.row = _join(self._rows)

    def column(self, name: str, positions: np.ndarray | None = None) -> np.ndarray:
        """One of the indexes' `Columns`, at some positions or at all."""
        columns = [getattr(pool.index.columns, name) for pool in self.pools]
        if positions is None:
            return self._gather(columns)
        if len(columns) == 1:
            return columns[0].take(self.row.take(positions))
        return self._gather(columns).take(positions)

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        return self._gather([pool.index.cosines(vector) for pool in self.pools])

    def codes(self, position: int) -> np.ndarray:
        return self.pools[self.pool[position]].index.codes(int(self.row[position]))

    def occurrences(self, codes: np.ndarray) -> "Occurrences":
        return Occurrences(self, codes)

    def _gather(self, by_pool: Sequence[np.ndarray]) -> np.ndarray:
        return _join([values.take(rows) for values, rows in zip(by_pool, self._rows, strict=True)])


class Occurrences:
    """Where some terms occur within a scope."""

    def __init__(self, scope: Scope, codes: np.ndarray) -> None:
        self._scope = scope
        self._by_pool = []
        self.counts = np.zeros(len(codes), np.intp)  # of the rows that have each term
        for (index, mask, _), in_scope in zip(scope.pools, scope._rows, strict=True):
            found = []
            for segment, offset in zip(index.segments, index.offsets, strict=True):
                postings = segment.rows_with(codes)
                sizes = np.array([len(rows) for rows in postings], np.intp)
                rows = np.concatenate([*postings, segment.postings[:0]], dtype=np.intp)
                found.append((rows, sizes, len(segment)))
                self.counts += sizes
                if len(in_scope) < len(mask):
                    hidden = np.flatnonzero(~mask[offset:].take(rows))
                    terms = sizes.cumsum().searchsorted(hidden, "right")
                    self.counts -= np.bincount(terms, minlength=len(codes))
            self._by_pool.append(found)

    def total(self, weights: np.ndarray) -> np.ndarray:
        """By position, the sum of the weights of the terms that the row has."""
        totals = [
            _join([np.bincount(rows, weights.repeat(sizes), size) for rows, sizes, size in found])
            for found in self._by_pool
        ]
        return self._scope._gather(totals).astype(np.float32)


def _join(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
