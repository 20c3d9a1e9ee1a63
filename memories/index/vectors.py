"""Unit vectors, kept twice: in 8 bits to scan them all, and in 16 to compare a few closely.

A scan is bound by memory, so a quarter of the bytes makes it several times quicker.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numkong
import numpy as np

#: A scanned cosine is within this of the true one: ten times the usual error, and more.
ROUGHNESS = 0.01

_FINE = 32_767
_COARSE = 127
_BLOCK = 128  # rows converted at a time, which stay in the processor's cache


class Probe(NamedTuple):
    """A query's vector in the form that a scan takes."""

    coarse: np.ndarray
    scale: float

    @classmethod
    def of(cls, vector: np.ndarray) -> "Probe":
        scale = float(np.abs(vector).max()) / _COARSE or 1.0
        return cls(np.rint(vector / scale).astype(np.int8)[np.newaxis], scale)


class Vectors:
    """A row of zeros stands for a memory that is not embedded. With none that is, `width` is 0."""

    def __init__(self, fine: np.ndarray) -> None:
        self.fine = fine
        self.width = fine.shape[1] if len(fine) else 0
        if not self.width:
            return
        coarse = np.empty(fine.shape, np.int8)
        self._scales = np.empty(len(fine), np.float32)
        for start in range(0, len(fine), _BLOCK):
            block = fine[start : start + _BLOCK].astype(np.float32)
            steps = np.abs(block).max(1, initial=1) / _COARSE
            coarse[start : start + _BLOCK] = np.rint(block / steps[:, np.newaxis])
            self._scales[start : start + _BLOCK] = steps / _FINE
        self._packed = numkong.dots_pack(coarse)

    @classmethod
    def read(cls, stored: Sequence[bytes | None]) -> "Vectors":
        """From pgvector's binary form, whose header is as wide as one float."""
        sizes = {len(vector) for vector in stored if vector is not None} or {4}
        if len(sizes) > 1:
            raise ValueError("An index cannot hold vectors of different dimensions.")
        blank = bytes(sizes.pop())
        fine = np.empty((len(stored), len(blank) // 4 - 1), np.int16)
        for start in range(0, len(stored), _BLOCK):
            block = [vector or blank for vector in stored[start : start + _BLOCK]]
            floats = np.frombuffer(b"".join(block), ">f4").reshape(len(block), -1)
            fine[start : start + _BLOCK] = np.rint(floats[:, 1:] * _FINE)
        return cls(fine)

    @classmethod
    def merge(cls, parts: Sequence["Vectors"], keep: np.ndarray) -> "Vectors":
        fine = np.zeros((np.count_nonzero(keep), max(part.width for part in parts)), np.int16)
        read = written = 0
        for part in parts:
            rows = np.flatnonzero(keep[read : read + len(part.fine)])
            if part.width:
                part.fine.take(rows, 0, fine[written : written + len(rows)], "clip")
            read += len(part.fine)
            written += len(rows)
        return cls(fine)

    @property
    def nbytes(self) -> int:
        return 3 * self.fine.size

    def scan(self, probe: Probe) -> np.ndarray:
        """Every row's cosine to the probe, within ROUGHNESS."""
        if not self.width:
            return np.zeros(len(self.fine), np.float32)
        cosines = np.asarray(numkong.dots_packed(probe.coarse, self._packed))[0].astype(np.float32)
        cosines *= self._scales
        cosines *= probe.scale
        return cosines

    def take(self, rows: np.ndarray) -> np.ndarray:
        vectors = self.fine.take(rows, 0).astype(np.float32)
        vectors *= 1 / _FINE
        return vectors


def best(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the highest values, in no order."""
    if count >= len(values):
        return np.arange(len(values))
    return values.argpartition(-count)[-count:]
