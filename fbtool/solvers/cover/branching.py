"""Depth-first branch and bound on the linear relaxation, with a tableau a level.

A node takes a row and goes one level down; on return it forbids that row and goes on at its own
level. Any prices y ≥ 0 on columns prove the bound Σ demand × y + Σ min(0, 1 − Σ y in the row), over
the free rows. Every bound is computed that way in double precision, from the tableau's prices.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.kernels import compiled, is_loaded, kernel
from fbtool.solvers.cover import tableau
from fbtool.solvers.cover.estimates import round_up
from fbtool.solvers.cover.incidence import Incidence, neighbours
from fbtool.solvers.cover.tableau import FREE, IN, LINES, OUT, PLACES, Tableau
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Floats, Ints, Mask

_MAX_CELLS = 1 << 27
SLICE = 10_000_000
_MARGIN = 1e-6
_LEVEL, _UPPER, _PIVOTS, _NODES, _LAST_NODE = range(5)
_COVERED, _STUCK = -1, -2


class _Tree(NamedTuple):
    counters: NDArray[np.int64]
    best: Mask
    # For each level, a bound on what is still open there: infinite if nothing is.
    bounds: Floats
    costs: Floats


def fits(graph: Incidence, upper: int) -> bool:
    """Whether the tableaus for covers smaller than `upper` fit in a fixed amount of memory."""
    return graph.row_count * (graph.vertex_count - graph.row_count) * (upper + 1) <= _MAX_CELLS


def is_ready() -> bool:
    """Whether a search would start at once. It is too slow to interpret."""
    return is_loaded(_search)


class Branching:
    """A search for covers smaller than the incumbent, which can be resumed.

    A column must be held `demands` times; only a cut has a demand above 1.
    """

    def __init__(self, graph: Incidence, best: Incumbent, demands: Ints | int = 1) -> None:
        rows, levels = graph.row_count, best.size + 1
        self._graph, self._best = graph, best
        self._stack = tableau.new_tableaus(graph, levels, demands)
        counters = np.array([0, best.size, 0, 0, -1])
        self._tree = _Tree(counters, np.zeros(rows, bool), np.zeros(levels), np.zeros(rows))

    def solve_root(self) -> Floats | None:
        """The rows' weights in the relaxation, or None if there is no need or time to branch.

        This is for a new search, which is of no further use.
        """
        counters, stack = self._tree.counters, self._stack
        counters[_LAST_NODE] = 1
        while not counters[_NODES] and not self._best.budget.expired:
            self.run()
        if counters[_LEVEL] < 1 or self._best.budget.expired:
            return None
        values, lines = np.zeros(self._graph.vertex_count), slice(1, stack.shape[0, LINES])
        values[stack.basic[0, lines]] = stack.cells[0, lines, 0]
        return values[: self._graph.row_count]

    def run(self, work: int = SLICE) -> None:
        """Take about `work` more steps."""
        best, tree = self._best, self._tree
        upper = tree.counters[_UPPER] = best.size
        compiled(_search, best.budget)(self._graph, self._stack, tree, work)
        if tree.counters[_UPPER] < upper:
            best.offer(np.flatnonzero(tree.best))
        still_open = tree.bounds[: tree.counters[_LEVEL] + 1]
        best.prove(int(round_up(still_open.min(initial=best.size))))


@kernel
def _search(graph: Incidence, stack: Tableau, tree: _Tree, work: int) -> None:
    counters, rows = tree.counters, graph.row_count
    while work > 0 and counters[_LEVEL] >= 0 and counters[_NODES] != counters[_LAST_NODE]:
        level, limit = counters[_LEVEL], counters[_UPPER] - 1 + _MARGIN
        if tree.bounds[level] > limit:
            counters[_LEVEL] -= 1
            continue
        if not counters[_PIVOTS]:
            tableau.shrink(stack, level, rows)
        counters[_PIVOTS] += 1
        if stack.cells[level, 0, 0] < limit + 1e-3 and counters[_PIVOTS] < 4 * graph.vertex_count:
            steps = tableau.improve(stack, level, rows)
            work -= steps
            if steps:
                continue
        counters[_PIVOTS] = 0
        counters[_NODES] += 1
        work -= 8 * graph.vertex_count + stack.shape[level, LINES] * stack.shape[level, PLACES] // 4
        bound = _bound(graph, stack, level, tree.costs)
        tree.bounds[level] = max(bound, tree.bounds[level])
        if bound <= limit:
            _branch(graph, stack, tree, level, limit - bound)


@kernel
def _bound(graph: Incidence, stack: Tableau, level: int, costs: Floats) -> float:
    """The bound that the tableau's prices prove. Leaves each row's reduced cost in `costs`."""
    status, rows = stack.status[level], graph.row_count
    bound = 0.0
    for row in range(rows):
        costs[row] = 1
    for place in range(1, stack.shape[level, PLACES]):
        column, price = stack.nonbasic[level, place], np.float64(stack.cells[level, 0, place])
        if column >= rows and status[column] > 0 and 0 < price < rows:
            bound += status[column] * price
            for row in neighbours(graph, column):
                costs[row] -= price
    for row in range(rows):
        bound += min(costs[row], 0.0) if status[row] == FREE else 1.0 * (status[row] == IN)
    return bound


@kernel
def _branch(graph: Incidence, stack: Tableau, tree: _Tree, level: int, slack: float) -> None:
    """Forbid the rows that cost more than `slack`, then branch, or close the node."""
    status, upper = stack.status[level], tree.counters[_UPPER]
    taken = 0
    for row in range(graph.row_count):
        taken += status[row] == IN
        if status[row] == FREE and tree.costs[row] > slack:
            status[row] = OUT
    fallback = _useful_row(graph, status)
    if fallback >= 0 and taken + 1 < upper:
        row = _branching_row(stack, level, graph.row_count, fallback)
        tableau.copy_down(stack, level)
        tableau.take(graph, stack, level + 1, row)
        status[row] = OUT
        tree.bounds[level + 1] = tree.bounds[level]
        tree.counters[_LEVEL] += 1
        return
    if fallback == _COVERED and taken < upper:
        tree.counters[_UPPER] = taken
        for row in range(graph.row_count):
            tree.best[row] = status[row] == IN
    tree.bounds[level] = np.inf


@kernel
def _useful_row(graph: Incidence, status: NDArray[np.int32]) -> int:
    """A free row that holds an uncovered column, unless the node is `_COVERED` or `_STUCK`."""
    useful = _COVERED
    for column in range(graph.row_count, graph.vertex_count):
        if status[column] > 0:
            for row in neighbours(graph, column):
                if status[row] == FREE:
                    useful = row
                    break
            else:
                return _STUCK
    return useful


@kernel
def _branching_row(stack: Tableau, level: int, rows: int, fallback: int) -> int:
    """A heavy fractional row with a short line, so that moving it either way costs the most."""
    best, top = fallback, 0.0
    for line in range(1, stack.shape[level, LINES]):
        vertex, weight = stack.basic[level, line], stack.cells[level, line, 0]
        if vertex < rows and stack.status[level, vertex] == FREE and weight > 1e-4:
            score = max(weight * weight * (1 - weight), 1e-6) / stack.norms[level, line]
            if score > top:
                best, top = vertex, score
    return best
