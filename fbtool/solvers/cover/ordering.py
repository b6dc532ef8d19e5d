"""An order in which to eliminate rows so that few are ever tied together: least fill first.

Two rows are tied if they share a column. Eliminating a row ties all its neighbours.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.bits import Words, bit, lowest_bit, popcount
from fbtool.solvers.cover.incidence import Incidence, neighbours

MAX_ROWS = 8192
MAX_WIDTH = 24
_NEVER = 1 << 40
_SLICE = 128


@dataclass(frozen=True, eq=False)
class Ordering:
    """At step i, `rows[i]` goes, and is then tied to the rows `scopes[i, :widths[i]]`."""

    rows: NDArray[np.int64]
    widths: NDArray[np.int64]
    scopes: NDArray[np.int64]

    @property
    def table_size(self) -> int:
        return int((1 << self.widths).sum())


def narrow_ordering(graph: Incidence, budget: Budget) -> Ordering | None:
    """An ordering of width at most `MAX_WIDTH`, or None if this heuristic finds none."""
    count = graph.row_count
    if count > MAX_ROWS or np.diff(graph.starts[count:]).max() > MAX_WIDTH + 1:
        return None
    ties = np.zeros((count, (count + 63) // 64), dtype=np.uint64)
    rows, widths, costs = np.zeros((3, count), int)
    scopes = np.zeros((count + 1, MAX_WIDTH), int)
    step_work = count + MAX_WIDTH**2 * ties.shape[1]
    run = quickest(_eliminate, min(count, _SLICE) * step_work, budget)
    for step in range(0, count, _SLICE):
        if budget.expired or not run(graph, ties, costs, rows, widths, scopes, step):
            return None
    return Ordering(rows, widths, scopes)


@kernel
def _eliminate(
    graph: Incidence,
    ties: Words,
    costs: NDArray[np.int64],
    rows: NDArray[np.int64],
    widths: NDArray[np.int64],
    scopes: NDArray[np.int64],
    first: int,
) -> bool:
    """Do a slice of the steps. False if every row left is too wide."""
    count, spare = graph.row_count, scopes[graph.row_count]
    if first == 0:
        for row in range(count):
            for column in neighbours(graph, row):
                for other in neighbours(graph, column):
                    if other != row:
                        ties[row, other >> 6] |= bit(other)
        for row in range(count):
            costs[row] = _cost(ties, row, spare)
    for step in range(first, min(first + _SLICE, count)):
        row, least = 0, _NEVER
        for other in range(count):
            if costs[other] < least:
                row, least = other, costs[other]
        if least > _NEVER // 2:
            return False
        rows[step], widths[step], costs[row] = row, _list_bits(ties[row], scopes[step]), _NEVER
        scope = scopes[step, : widths[step]]
        for one in scope:
            ties[one, row >> 6] &= ~bit(row)
        for one in scope:
            for two in scope:
                if one < two and not ties[one, two >> 6] & bit(two):
                    _tie(ties, costs, one, two)
        for one in scope:
            costs[one] = _cost(ties, one, spare)
    return True


@kernel
def _tie(ties: Words, costs: NDArray[np.int64], one: int, two: int) -> None:
    for word in range(ties.shape[1]):
        common = ties[one, word] & ties[two, word]
        while common:
            costs[word * 64 + lowest_bit(common)] -= MAX_WIDTH
            common ^= bit(lowest_bit(common))
    ties[one, two >> 6] |= bit(two)
    ties[two, one >> 6] |= bit(one)


@kernel
def _cost(ties: Words, row: int, scope: NDArray[np.int64]) -> int:
    """The ties that eliminating the row would add, and to a lesser degree those that it has."""
    width = _list_bits(ties[row], scope)
    if width > MAX_WIDTH:
        return _NEVER
    missing = width * (width - 1)
    for other in scope[:width]:
        for word in range(ties.shape[1]):
            missing -= popcount(ties[row, word] & ties[other, word])
    return missing // 2 * MAX_WIDTH + width


@kernel
def _list_bits(words: Words, positions: NDArray[np.int64]) -> int:
    """List the set bits and count them, but stop at the first for which there is no room."""
    count = 0
    for index in range(len(words)):
        word = words[index]
        while word:
            if count == len(positions):
                return count + 1
            positions[count] = index * 64 + lowest_bit(word)
            word ^= bit(lowest_bit(word))
            count += 1
    return count
