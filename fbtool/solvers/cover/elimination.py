"""A least cover by dynamic programming along a narrow ordering (bucket elimination).

The table of a step holds, for each choice among the rows of its scope, the fewest of the rows
eliminated below it that complete the choice. A column is checked at its first holder's step.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.bits import lowest_bit
from fbtool.solvers.cover.incidence import Incidence, neighbours
from fbtool.solvers.cover.ordering import MAX_ROWS, MAX_WIDTH, Ordering
from fbtool.sparse import Ints

MAX_TABLE_SIZE = 1 << 27
ENTRY_WORK = 10
_IMPOSSIBLE = 2 * MAX_ROWS
_BLOCK = 1 << 12
_SLICE = 1 << 20
_WITHOUT, _WITH = range(2)


class _Tables(NamedTuple):
    rows: NDArray[np.int64]
    widths: NDArray[np.int64]
    scopes: NDArray[np.int64]
    offsets: NDArray[np.int64]
    step_of: NDArray[np.int64]
    first_child: NDArray[np.int64]
    next_sibling: NDArray[np.int64]
    entries: NDArray[np.int16]
    # Scratch: each row's bit in the current scope, and in a child's; a block's sums and indices.
    bits: NDArray[np.int64]
    strides: NDArray[np.int64]
    sums: NDArray[np.int64]
    indices: NDArray[np.int64]


def cover_by_elimination(graph: Incidence, ordering: Ordering, budget: Budget) -> Ints | None:
    """The rows of a least cover, or None if the budget ends first."""
    count = graph.row_count
    offsets = np.concatenate(([0], np.cumsum(1 << ordering.widths)))
    tables = _Tables(
        ordering.rows,
        ordering.widths,
        ordering.scopes,
        offsets,
        np.argsort(ordering.rows),
        np.full(count, -1),
        np.full(count, -1),
        np.empty(offsets[-1], dtype=np.int16),
        np.zeros(count, int),
        np.zeros(MAX_WIDTH + 1, int),
        np.zeros((2, _BLOCK), int),
        np.zeros(_BLOCK, int),
    )
    chosen = np.zeros(count, int)
    advance = quickest(_advance, ENTRY_WORK * min(offsets[-1], _SLICE), budget)
    step = done = 0
    while step < count:
        if budget.expired:
            return None
        step, done = advance(graph, tables, chosen, step, done)
    return np.flatnonzero(chosen)


@kernel
def _advance(
    graph: Incidence, tables: _Tables, chosen: Ints, step: int, done: int
) -> tuple[int, int]:
    """Fill a slice of the entries, of which `done` are filled. After the last, mark `chosen`."""
    count, sums, stop = graph.row_count, tables.sums, done + _SLICE
    while step < count and done < stop:
        size = min(_BLOCK, 1 << tables.widths[step])
        _sum_block(graph, tables, step, done - tables.offsets[step], size)
        for index in range(size):
            tables.entries[done + index] = min(
                sums[_WITHOUT, index], sums[_WITH, index], _IMPOSSIBLE
            )
        done += size
        if done == tables.offsets[step + 1]:
            parent = count
            for row in tables.scopes[step, : tables.widths[step]]:
                parent = min(parent, tables.step_of[row])
            if parent < count:
                tables.next_sibling[step] = tables.first_child[parent]
                tables.first_child[parent] = step
            step += 1
    if step == count:
        for back in range(count - 1, -1, -1):
            choice = 0
            for place in range(tables.widths[back]):
                choice |= chosen[tables.scopes[back, place]] << place
            _sum_block(graph, tables, back, choice, min(count, 1))
            chosen[tables.rows[back]] = sums[_WITH, 0] < sums[_WITHOUT, 0]
    return step, done


@kernel
def _sum_block(graph: Incidence, tables: _Tables, step: int, first: int, size: int) -> None:
    """The cost of `size` choices from `first` on, without the step's row and with it."""
    row, width, bits = tables.rows[step], tables.widths[step], tables.bits
    without, taken, indices = tables.sums[_WITHOUT], tables.sums[_WITH], tables.indices
    for place in range(width):
        bits[tables.scopes[step, place]] = place
    bits[row] = width
    for index in range(size):
        without[index], taken[index] = 0, 1
    for column in neighbours(graph, row):
        holders = 0
        for holder in neighbours(graph, column):
            holders |= -1 if tables.step_of[holder] < step else 1 << bits[holder]
        if holders >= 0:
            for index in range(size):
                without[index] |= 0 if (first + index) & holders else _IMPOSSIBLE
    child, strides = tables.first_child[step], tables.strides
    while child >= 0:
        for place in range(width):
            strides[place] = 0
        for place in range(tables.widths[child]):
            strides[bits[tables.scopes[child, place]]] = 1 << place
        indices[0] = tables.offsets[child]
        for place in range(width):
            indices[0] += strides[place] * (first >> place & 1)
        for index in range(1, size):
            indices[index] = indices[index & (index - 1)] + strides[lowest_bit(np.uint64(index))]
        for index in range(size):
            without[index] += tables.entries[indices[index]]
            taken[index] += tables.entries[indices[index] + strides[width]]
        child = tables.next_sibling[child]
