"""One owner's memories in one namespace, as arrays that ranking can scan."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from memories.index.segment import Segment, read_analyses
from memories.index.vectors import Probe, Vectors
from memories.rules.vocabulary import MemoryType

MEMORY_TYPES = tuple(MemoryType)
TYPE_NUMBERS: dict[str, int] = {kind: number for number, kind in enumerate(MEMORY_TYPES)}
DAY = 86_400

# A segment is merged into the one before it until that one is this many times larger,
# so there are few segments and a row is copied only a few times.
_GROWTH = 4
# The share of removed rows at which everything is rewritten without them.
_MOST_REMOVED = 0.25


class Row(NamedTuple):
    id: bytes  # the version's UUID, which sorts by arrival
    analysis: bytes  # from analyze()
    vector: bytes | None  # pgvector's binary form, of unit length; None while not embedded
    memory_type: str
    occurred_at: float  # epoch seconds
    utc_offset: int  # seconds
    expires_at: float  # epoch seconds, inf if never
    session: int  # a 64-bit hash of the source session, 0 for none
    importance: float  # 0..1
    use: float  # 0..1
    feedback: float  # -1..1, or far lower while reported as wrong
    pinned: bool
    unconfirmed: bool = False
    scheduled: bool = False
    memory: bytes = bytes(8)  # the random half of the memory's UUID


class Columns(NamedTuple):
    """An array for each attribute, with an element for each row."""

    id: np.ndarray
    embedded: np.ndarray
    memory_type: np.ndarray
    occurred_at: np.ndarray
    day: np.ndarray  # the local day, counted from 1970
    expires_at: np.ndarray
    session: np.ndarray
    importance: np.ndarray
    use: np.ndarray
    feedback: np.ndarray
    pinned: np.ndarray
    unconfirmed: np.ndarray
    scheduled: np.ndarray
    memory: np.ndarray
    length: np.ndarray
    traits: np.ndarray
    subject: np.ndarray
    particulars: np.ndarray
    wording: np.ndarray


class Index:
    """Immutable, so threads share it. `changed` makes another that shares the bulk of it.

    Rows keep the numbers they were added under, and removed ones stay as gaps until a merge,
    so a mask fits only the index whose `select` made it.
    """

    def __init__(
        self, segments: Sequence[Segment], columns: Columns, alive: np.ndarray, order: np.ndarray
    ) -> None:
        self.segments = segments
        self.columns = columns
        self.alive = alive
        self.order = order  # the living rows by session, then as they were said
        self.offsets = [0, *accumulate(map(len, segments))][:-1]
        self.first_expiry = float(columns.expires_at.min(initial=np.inf, where=alive))
        self.has_scheduled = bool(columns.scheduled.any(where=alive))
        #: What ranking has worked out about the living rows, and no query changes.
        self.memo: dict[Any, Any] = {}

    @classmethod
    def build(cls, rows: Sequence[Row]) -> "Index":
        segment, columns = _read(rows)
        order = _sort_keys(columns, slice(None)).argsort(kind="stable")
        return cls([segment], columns, np.ones(len(rows), bool), order)

    def changed(self, removed: Collection[bytes], added: Sequence[Row]) -> "Index":
        """This index without `removed` and with `added`, which replace rows of the same id."""
        alive = self.alive & ~self._among([*removed, *(row[0] for row in added)])
        order = self.order[alive[self.order]]
        if not added:
            return Index(self.segments, self.columns, alive, order)._compacted()

        new = Index.build(added)
        if len({part.vectors.width for part in (*self.segments, *new.segments)} - {0}) > 1:
            raise ValueError("An index cannot hold vectors of different dimensions.")
        places = _sort_keys(self.columns, order).searchsorted(_sort_keys(new.columns, new.order))
        return Index(
            [*self.segments, *new.segments],
            Columns(*map(np.concatenate, zip(self.columns, new.columns, strict=True))),
            np.concatenate((alive, new.alive)),
            np.insert(order, places, new.order + len(alive)),
        )._compacted()

    def __len__(self) -> int:
        return len(self.order)

    @property
    def nbytes(self) -> int:
        """With room for the memo, which is about as large as the columns."""
        arrays = (*self.columns, self.alive, self.order)
        return sum(part.nbytes for part in self.segments) + 2 * sum(a.nbytes for a in arrays)

    def select(
        self,
        *,
        now: float,
        memory_types: Collection[str] | None = None,
        since: float | None = None,
        until: float | None = None,
        ids: Collection[bytes] | None = None,
        with_scheduled: bool = False,
    ) -> np.ndarray:
        """A mask of the rows in scope. `since` and `until` are both inclusive."""
        columns = self.columns
        hides_scheduled = self.has_scheduled and not with_scheduled
        unfiltered = all(f is None for f in (memory_types, since, until, ids))
        if now < self.first_expiry and unfiltered and not hides_scheduled:
            return self.alive
        mask = self.alive & (columns.expires_at > now)
        if hides_scheduled:
            mask &= ~columns.scheduled
        if memory_types is not None:
            mask &= np.array([kind in memory_types for kind in MEMORY_TYPES])[columns.memory_type]
        if since is not None:
            mask &= columns.occurred_at >= since
        if until is not None:
            mask &= columns.occurred_at <= until
        if ids is not None:
            mask &= self._among(ids)
        return mask

    def pinned(self, mask: np.ndarray) -> list[bytes]:
        """The ids of the pinned rows in scope, oldest first."""
        pinned = self.columns.pinned
        return sorted(self.columns.id[mask & pinned].tolist()) if pinned.any() else []

    def row_of(self, id: bytes) -> int:
        return int((self._among([id]) & self.alive).argmax())

    def is_scheduled(self, id: bytes) -> bool:
        return bool(self.columns.scheduled[self._among([id]) & self.alive].any())

    def successors(self, ids: Collection[bytes], now: float) -> list[bytes]:
        """The ids of the scheduled rows that belong to the same memories as some other rows."""
        waiting = self.select(now=now, with_scheduled=True) & self.columns.scheduled
        return self.rows_of(self.memories_of(ids), waiting)

    def memories_of(self, ids: Collection[bytes]) -> np.ndarray:
        return self.columns.memory[self._among(ids)]

    def rows_of(self, memories: np.ndarray, mask: np.ndarray) -> list[bytes]:
        """The ids of the rows in scope that are versions of these memories."""
        return self.columns.id[mask & np.isin(self.columns.memory, memories)].tolist()

    def scan(self, probe: Probe) -> np.ndarray:
        """Every row's rough similarity to the probe; zero for a row that is not embedded."""
        return join([segment.vectors.scan(probe) for segment in self.segments])

    def vectors(self, rows: np.ndarray, width: int) -> np.ndarray:
        """Some rows' vectors; zero for a row that is not embedded."""
        if len(self.segments) == 1 and self.segments[0].vectors.width:
            return self.segments[0].vectors.take(rows)
        vectors = np.zeros((len(rows), width), np.float32)
        for segment, offset in zip(self.segments, self.offsets, strict=True):
            inside = ((rows >= offset) & (rows < offset + len(segment))).nonzero()[0]
            if segment.vectors.width and len(inside):
                vectors[inside] = segment.vectors.take(rows.take(inside) - offset)
        return vectors

    def codes(self, row: int) -> np.ndarray:
        """A row's term codes, in the order of its text."""
        number = bisect_right(self.offsets, row) - 1
        segment, row = self.segments[number], row - self.offsets[number]
        return segment.codes[segment.bounds[row] : segment.bounds[row + 1]]

    def _among(self, ids: Collection[bytes]) -> np.ndarray:
        # Comparing whole ids is slow, so their random halves narrow the search first.
        wanted = set(ids)
        tails = np.frombuffer(b"".join(wanted), np.uint64)[1::2]
        among = np.isin(self.columns.id.view(np.uint64)[1::2], tails)
        among[among] = [id in wanted for id in self.columns.id[among].tolist()]
        return among

    def _compacted(self) -> "Index":
        total = len(self.alive)
        wasteful = total - len(self) > _MOST_REMOVED * total
        first = 0 if wasteful else len(self.segments) - 1
        while first and len(self.segments[first - 1]) < _GROWTH * (total - self.offsets[first]):
            first -= 1
        if first == len(self.segments) - 1 and not wasteful:
            return self

        start = self.offsets[first]
        segments = [
            *self.segments[:first],
            Segment.merge(self.segments[first:], self.alive[start:]),
        ]
        if self.alive[start:].all():
            return Index(segments, self.columns, self.alive, self.order)
        keep = self.alive.copy()
        keep[:start] = True
        columns = Columns(*(column[keep] for column in self.columns))
        return Index(segments, columns, self.alive[keep], (keep.cumsum() - 1)[self.order])


def join(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _read(rows: Sequence[Row]) -> tuple[Segment, Columns]:
    values = zip(*rows, strict=True) if rows else [()] * len(Row._fields)
    field = dict(zip(Row._fields, values, strict=True))
    headers, codes, lengths = read_analyses(field["analysis"])
    traits, subjects, particulars, wordings = headers.T.copy()
    occurred_at = np.array(field["occurred_at"], np.float64)
    columns = Columns(
        id=np.frombuffer(b"".join(field["id"]), "V16"),
        embedded=np.array([vector is not None for vector in field["vector"]], bool),
        memory_type=np.array([TYPE_NUMBERS[kind] for kind in field["memory_type"]], np.uint8),
        occurred_at=occurred_at,
        day=((occurred_at + np.array(field["utc_offset"])) // DAY).astype(np.int32),
        expires_at=np.array(field["expires_at"], np.float64),
        session=np.array(field["session"], np.int64),
        importance=np.array(field["importance"], np.float32),
        use=np.array(field["use"], np.float32),
        feedback=np.array(field["feedback"], np.float32),
        pinned=np.array(field["pinned"], bool),
        unconfirmed=np.array(field["unconfirmed"], bool),
        scheduled=np.array(field["scheduled"], bool),
        memory=np.frombuffer(b"".join(field["memory"]), np.uint64),
        length=lengths.astype(np.float32),
        traits=traits.astype(np.uint8),
        subject=subjects,
        particulars=particulars,
        wording=wordings,
    )
    return Segment.build(Vectors.read(field["vector"]), codes, lengths), columns


def _sort_keys(columns: Columns, rows: np.ndarray | slice) -> np.ndarray:
    """Byte strings that sort by session, then time, then arrival."""
    sessions = columns.session[rows]
    keys = np.empty(len(sessions), [("session", ">i8"), ("time", ">i8"), ("id", "V16")])
    keys["session"] = sessions
    keys["time"] = (columns.occurred_at[rows] * 1e6).astype(np.int64) + 2**62  # never negative
    keys["id"] = columns.id[rows]
    return keys.view("S32")
