"""Local search for small covers, in which a column gains weight for as long as it is uncovered.

With one row fewer than the best cover, each step drops the row that uncovers the least weight,
and takes the best holder of a random uncovered column.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.kernels import kernel, quickest
from fbtool.solvers.cover.incidence import Incidence, neighbours
from fbtool.solvers.random_numbers import random_below
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Ints, Mask

_SAMPLE = 64
_SLICE = 1_000_000
_CHOSEN, _UNCOVERED, _CHANGED, _STEP, _RANDOM, _BEST, _LAST = range(7)


class _Weighting(NamedTuple):
    counters: NDArray[np.int64]
    # The chosen rows and the uncovered columns, each a list whose length is in `counters`.
    lists: NDArray[np.int64]
    place: NDArray[np.int64]
    # A column's weight; for a row, the weight that flipping it would cover or uncover.
    weight: NDArray[np.int64]
    # How many chosen rows hold a column; for a row, whether it is chosen.
    load: NDArray[np.int64]
    # The sum of those rows, which names the row when there is one; for a row, its last step.
    trace: NDArray[np.int64]
    best: Mask
    # Rows flipped since `best` was saved, so that saving costs no pass over all rows.
    changed: NDArray[np.int64]
    is_changed: Mask


class LocalSearch:
    """A search that starts from the incumbent. The same calls give the same covers."""

    def __init__(self, graph: Incidence, best: Incumbent) -> None:
        rows, size, start = graph.row_count, graph.vertex_count, best.members
        self._graph, self._best = graph, best
        self._state = state = _Weighting(
            counters=np.zeros(7, int),
            lists=np.zeros((2, size), int),
            place=np.zeros(size, int),
            weight=np.diff(graph.starts),
            load=np.zeros(size, int),
            trace=np.zeros(size, int),
            best=np.zeros(rows, bool),
            changed=np.zeros(rows, int),
            is_changed=np.zeros(rows, bool),
        )
        state.counters[[_UNCOVERED, _RANDOM, _BEST]] = size - rows, 1, len(start)
        state.lists[_UNCOVERED, : size - rows] = np.arange(rows, size)
        state.place[rows:] = np.arange(size - rows)
        state.weight[rows:] = 1
        state.best[start] = True
        self._start = start.astype(np.int64)

    def run(self, work: int) -> None:
        """Take about `work` more steps, or fewer if a cover meets the incumbent's bound."""
        best, state = self._best, self._state
        work += self._graph.row_count
        while work > 0 and not best.budget.expired:
            now = min(work, _SLICE)
            quickest(_search, now, best.budget)(self._graph, state, self._start, now, best.bound)
            best.offer(np.flatnonzero(state.best))
            work -= _SLICE


@kernel
def _search(graph: Incidence, state: _Weighting, start: Ints, work: int, lower: int) -> None:
    counters = state.counters
    while work > 0 and counters[_BEST] > lower:
        if counters[_STEP] < len(start):
            row = start[counters[_STEP]]
        elif not counters[_UNCOVERED] or counters[_CHOSEN] + 1 >= counters[_BEST]:
            if not counters[_UNCOVERED]:
                _save(state)
            row = _row_to_drop(state)
            work -= min(counters[_CHOSEN], _SAMPLE)
        else:
            column = state.lists[_UNCOVERED, random_below(counters, _RANDOM, counters[_UNCOVERED])]
            row = _row_to_take(graph, state, column)
        work -= _flip(graph, state, row)
        if counters[_STEP] > len(start) and state.load[row]:
            for column in state.lists[_UNCOVERED, : counters[_UNCOVERED]]:
                state.weight[column] += 1
                work -= _credit_holders(graph, state, column, 1)


@kernel
def _save(state: _Weighting) -> None:
    for row in state.changed[: state.counters[_CHANGED]]:
        state.best[row] = state.load[row] > 0
        state.is_changed[row] = False
    state.counters[_CHANGED] = 0
    state.counters[_BEST] = state.counters[_CHOSEN]


@kernel
def _row_to_drop(state: _Weighting) -> int:
    """The cheapest, then oldest, of the chosen rows or a sample; not the one just taken."""
    size, weight, trace = state.counters[_CHOSEN], state.weight, state.trace
    best = last = state.counters[_LAST]
    for place in range(min(size, _SAMPLE)):
        pick = place if size <= _SAMPLE else random_below(state.counters, _RANDOM, size)
        row = state.lists[_CHOSEN, pick]
        if row != last and (
            best == last or (weight[row], trace[row]) < (weight[best], trace[best])
        ):
            best = row
    return best


@kernel
def _row_to_take(graph: Incidence, state: _Weighting, column: int) -> int:
    """The most gainful, then oldest, holder; not the one just dropped."""
    weight, trace = state.weight, state.trace
    best = last = state.counters[_LAST]
    for row in neighbours(graph, column):
        if row != last and (
            best == last or (weight[row], trace[best]) > (weight[best], trace[row])
        ):
            best = row
    return best


@kernel
def _flip(graph: Incidence, state: _Weighting, row: int) -> int:
    """Take or drop a row. Returns the steps taken."""
    counters, weight, load, trace = state.counters, state.weight, state.load, state.trace
    taking = not load[row]
    sign = 1 if taking else -1
    own_weight = weight[row]
    steps = len(neighbours(graph, row)) + 8
    for column in neighbours(graph, row):
        others = load[column] if taking else load[column] - 1
        if others == 0:
            _move(state, _UNCOVERED, column, not taking)
            steps += _credit_holders(graph, state, column, -sign * weight[column])
        elif others == 1:
            weight[trace[column] if taking else trace[column] - row] -= sign * weight[column]
        load[column] += sign
        trace[column] += sign * row
    _move(state, _CHOSEN, row, taking)
    counters[_STEP] += 1
    weight[row], load[row], trace[row] = own_weight, load[row] + sign, counters[_STEP]
    counters[_LAST] = row
    if not state.is_changed[row]:
        state.is_changed[row] = True
        state.changed[counters[_CHANGED]] = row
        counters[_CHANGED] += 1
    return steps


@kernel
def _credit_holders(graph: Incidence, state: _Weighting, column: int, amount: int) -> int:
    holders = neighbours(graph, column)
    for row in holders:
        state.weight[row] += amount
    return len(holders)


@kernel
def _move(state: _Weighting, which: int, vertex: int, joining: bool) -> None:
    """Add a vertex to one of the two lists, or remove it."""
    members, size = state.lists[which], state.counters[which]
    if joining:
        members[size], state.place[vertex] = vertex, size
        state.counters[which] += 1
    else:
        last = members[size - 1]
        members[state.place[vertex]], state.place[last] = last, state.place[vertex]
        state.counters[which] -= 1
