"""The connected parts of an instance, which can be solved one by one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.components import label_by_edges
from fbtool.sparse import Csr, Ints


@dataclass(frozen=True, eq=False)
class Parts:
    """An instance renumbered so that each part is a run of rows and a run of columns.

    Parts ascend by `sizes`, the greater of their numbers of rows and of columns. `rows` holds the
    rows' former numbers.
    """

    sets: Csr
    rows: Ints
    row_starts: Ints
    column_starts: Ints
    sizes: Ints

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, part: int) -> Csr:
        starts = self.sets.starts[self.row_starts[part] : self.row_starts[part + 1] + 1]
        first, end = self.column_starts[part : part + 2].tolist()
        indices = self.sets.indices[starts[0] : starts[-1]] - np.int32(first)
        return Csr(starts - starts[0], indices, end - first)


def split(sets: Csr, budget: Budget) -> Parts:
    """The parts of an instance that has no empty row."""
    leaders = sets.indices[sets.starts[:-1]]
    column_labels = label_by_edges(
        sets.column_count, np.repeat(leaders, sets.lengths()), sets.indices, budget
    )
    row_labels = column_labels[leaders]
    row_counts, column_counts = np.bincount(row_labels), np.bincount(column_labels)
    sizes = np.maximum(row_counts, column_counts)
    order = np.argsort(sizes, kind="stable")
    rows = np.arange(sets.row_count)
    if len(order) > 1:
        rank = _inverse(order)
        rows = np.argsort(rank[row_labels], kind="stable")
        columns = _inverse(np.argsort(rank[column_labels], kind="stable"))
        sets = sets.take_rows(rows)
        sets = Csr(sets.starts, columns[sets.indices], sets.column_count)
    row_starts, column_starts = (
        np.concatenate(([0], np.cumsum(counts[order]))) for counts in (row_counts, column_counts)
    )
    return Parts(sets, rows, row_starts, column_starts, sizes[order])


def _inverse(order: Ints) -> np.typing.NDArray[np.int32]:
    places = np.empty(len(order), dtype=np.int32)
    places[order] = np.arange(len(order))
    return places
