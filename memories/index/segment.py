"""The bulky part of an index: the vectors and terms of a run of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memories.index.vectors import Vectors
from memories.language.terms import Header

_HEADER_WORDS = len(Header._fields)


@dataclass(frozen=True, slots=True)
class Segment:
    vectors: Vectors
    codes: np.ndarray  # every row's term codes, in the order of the text
    bounds: np.ndarray  # row r has codes[bounds[r] : bounds[r + 1]]
    vocabulary: np.ndarray  # the distinct codes, ascending
    starts: np.ndarray  # vocabulary[t] occurs in the rows postings[starts[t] : starts[t + 1]]
    postings: np.ndarray

    @classmethod
    def build(cls, vectors: Vectors, codes: np.ndarray, lengths: np.ndarray) -> "Segment":
        # Sorting one packed key is several times faster than an argsort.
        keys = codes.astype(np.uint64) << np.uint64(32)
        keys |= np.arange(len(lengths), dtype=np.uint32).repeat(lengths)
        keys.sort()
        keys = keys[_differs_from_previous(keys)]
        sorted_codes = (keys >> np.uint64(32)).astype(np.uint32)
        starts = np.flatnonzero(_differs_from_previous(sorted_codes))
        return cls(
            vectors=vectors,
            codes=codes,
            bounds=np.concatenate(([0], lengths.cumsum())),
            vocabulary=sorted_codes[starts],
            starts=np.append(starts, len(keys)).astype(np.int32),
            postings=keys.astype(np.int32),
        )

    @classmethod
    def merge(cls, segments: Sequence["Segment"], keep: np.ndarray) -> "Segment":
        """One segment of the rows that `keep` marks."""
        lengths = np.concatenate([np.diff(segment.bounds) for segment in segments])
        codes = np.concatenate([segment.codes for segment in segments])
        vectors = Vectors.merge([segment.vectors for segment in segments], keep)
        return cls.build(vectors, codes[keep.repeat(lengths)], lengths[keep])

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, name).nbytes for name in self.__slots__)

    def rows_with(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that have each code, one code after another, and how many each has."""
        starts = self.starts.take(self.vocabulary.searchsorted(codes))
        ends = self.starts.take(self.vocabulary.searchsorted(codes, "right"))
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        found = [self.postings[start:end] for start, end in spans if start < end]
        return np.concatenate(found or [self.postings[:0]], dtype=np.intp), ends - starts


def read_analyses(analyses: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The headers (a row each), all the term codes, and how many codes each text has."""
    words = np.frombuffer(b"".join(analyses), "<u4")
    sizes = np.fromiter(map(len, analyses), np.intp, len(analyses)) // 4
    in_header = (sizes.cumsum() - sizes)[:, None] + np.arange(_HEADER_WORDS)
    return words[in_header], np.delete(words, in_header.ravel()), sizes - _HEADER_WORDS


def _differs_from_previous(values: np.ndarray) -> np.ndarray:
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs
