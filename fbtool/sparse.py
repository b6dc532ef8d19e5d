"""A sparse 0/1 matrix, the one storage behind graphs and solver instances."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Csr:
    """Compressed sparse rows: row i is `indices[starts[i]:starts[i + 1]]`, ascending, distinct.

    `starts` is int64 and `indices` int32, both contiguous, so a kernel compiles once for all.
    Nothing writes to either after construction.
    """

    starts: NDArray[np.int64]
    indices: NDArray[np.int32]
    column_count: int

    @classmethod
    def from_pairs(cls, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Csr:
        """The matrix with a 1 at each (row, column); repeats count once."""
        keys = rows.astype(np.int64)
        keys <<= 32
        keys |= columns
        ascending = (keys[1:] > keys[:-1]).all()
        if not ascending:
            keys.sort()
        starts = np.searchsorted(keys, np.arange(shape[0] + 1, dtype=np.int64) << 32)
        indices = keys.astype(np.int32)
        if not ascending and len(repeats := np.flatnonzero(keys[1:] == keys[:-1])):
            starts, indices = starts - repeats.searchsorted(starts), np.delete(indices, repeats)
        return cls(starts.astype(np.int64, copy=False), indices, shape[1])

    @property
    def row_count(self) -> int:
        return len(self.starts) - 1

    def row(self, index: int) -> NDArray[np.int32]:
        return self.indices[self.starts[index] : self.starts[index + 1]]

    def lengths(self) -> NDArray[np.int64]:
        return self.starts[1:] - self.starts[:-1]

    def column_counts(self) -> Ints:
        return np.bincount(self.indices, minlength=self.column_count)

    def entry_rows(self) -> NDArray[np.int32]:
        """The row of each entry of `indices`."""
        return np.repeat(np.arange(self.row_count, dtype=np.int32), self.lengths())

    def transposed(self) -> Csr:
        return Csr.from_pairs(self.indices, self.entry_rows(), (self.column_count, self.row_count))

    def take_rows(self, rows: Ints) -> Csr:
        """The given rows, in the given order."""
        starts, positions = self.row_positions(rows)
        return Csr(starts, self.indices[positions], self.column_count)

    def row_positions(self, rows: Ints) -> tuple[NDArray[np.int64], Ints]:
        """The `starts` of `take_rows`, and where each of its entries stands in `indices`."""
        begins = self.starts[rows]
        lengths = self.starts[1:][rows] - begins
        starts = np.concatenate(([0], np.cumsum(lengths)))
        positions = np.repeat(begins - starts[:-1], lengths)
        positions += np.arange(len(positions))
        return starts, positions

    def keep_columns(self, keep: Mask) -> Csr:
        """The columns that `keep` marks, renumbered from 0 in their order."""
        if keep.all():
            return self
        kept = np.flatnonzero(keep[self.indices])
        renumbered = np.cumsum(keep, dtype=np.int32) - np.int32(1)
        starts = np.searchsorted(kept, self.starts).astype(np.int64, copy=False)
        return Csr(starts, renumbered[self.indices[kept]], int(keep.sum()))

    def induced(self, keep: Mask) -> Csr:
        """The rows and columns of a square matrix that `keep` marks, renumbered in their order."""
        return self if keep.all() else self.take_rows(np.flatnonzero(keep)).keep_columns(keep)

    def to_dense(self) -> Mask:
        dense = np.zeros((self.row_count, self.column_count), dtype=bool)
        dense[self.entry_rows(), self.indices] = True
        return dense


def number_by_first_appearance(values: Ints) -> tuple[Ints, NDArray[np.int32]]:
    """The distinct values in order of first appearance, and each value's place among them.

    >>> number_by_first_appearance(np.array([7, 3, 7]))
    (array([7, 3]), array([0, 1, 0], dtype=int32))
    """
    count = len(values)
    if count and values.min() >= 0 and values.max() < 4 * count:
        distinct, codes = np.arange(int(values.max()) + 1), values
    else:
        distinct, codes = np.unique(values, return_inverse=True)
    first = np.full(len(distinct), count, dtype=np.int32)
    np.minimum.at(first, codes, np.arange(count, dtype=np.int32))
    order = codes[np.sort(first[first < count])]
    place = np.empty(len(distinct), dtype=np.int32)
    place[order] = np.arange(len(order), dtype=np.int32)
    return distinct[order], place[codes]
