"""The fewest rows that hold every column: reduce, split into parts, and solve each."""

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.components import component_labels
from fbtool.solvers.cover.estimates import quick_cover, round_up
from fbtool.solvers.cover.incidence import incidence_of
from fbtool.solvers.cover.portfolio import solve_if_tiny, solve_part
from fbtool.solvers.cover.reductions import reduce
from fbtool.solvers.parts import Parts
from fbtool.solvers.solution import Report, Solution, shifted
from fbtool.sparse import Csr


def minimum_cover(sets: Csr, budget: Budget, report: Report | None = None) -> Solution:
    """A least cover or, if the budget ends first, the best one found and a true interval.

    Every column must be in some row.

    >>> sets = Csr.from_pairs(np.array([0, 1, 1, 2]), np.array([0, 0, 1, 2]), (3, 3))
    >>> minimum_cover(sets, Budget())
    Solution(lower=2, upper=2, members=array([1, 2]))
    """
    full = np.flatnonzero(sets.lengths() == sets.column_count)[: min(1, sets.column_count)]
    if len(full) == min(1, sets.column_count):  # No row is needed, or one row holds everything.
        if report:
            report(len(full), len(full))
        return Solution(len(full), len(full), full)
    reduced = reduce(sets, budget.share(0.5))
    taken = reduced.taken_rows
    parts = _split(reduced.sets, budget, shifted(report, len(taken)))
    parts.solve(solve_if_tiny, solve_part, budget)
    members = np.sort(np.concatenate((taken, reduced.rows[parts.chosen])))
    return Solution(len(taken) + parts.lower, len(members), members)


def _split(sets: Csr, budget: Budget, report: Report | None) -> Parts:
    """The connected parts of an instance that has no empty row, with a first interval for each."""
    graph = incidence_of(sets)
    labels = component_labels(graph.starts, graph.indices, budget)
    row_labels, column_labels = labels[: sets.row_count], labels[sets.row_count :]
    chosen, prices = quick_cover(sets)
    bounds = round_up(np.bincount(column_labels, prices).astype(float))
    return Parts(sets, (row_labels, column_labels), chosen, bounds, maximise=False, report=report)
