"""The most columns of which no row holds two: an independent set among rival columns."""

import math

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.cover.estimates import greedy_packing, quick_cover
from fbtool.solvers.cover.fractional import fractional_cover
from fbtool.solvers.cover.reductions import reduce
from fbtool.solvers.highs import solve_integer
from fbtool.solvers.independent import maximum_independent_set
from fbtool.solvers.solution import Incumbent, Report, Solution, shifted
from fbtool.sparse import Csr

MAX_RIVAL_PAIRS = 5_000_000
_MAX_DENSE_SIDE = 2_200


def maximum_packing(sets: Csr, budget: Budget, report: Report | None = None) -> Solution:
    """A largest packing or, if the budget ends first, the best one found and a true interval.

    >>> sets = Csr.from_pairs(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 2]), (2, 3))
    >>> maximum_packing(sets, Budget())
    Solution(lower=2, upper=2, members=array([0, 2]))
    """
    if sets.column_count and sets.lengths().max() == sets.column_count:
        if report:
            report(1, 1)
        return Solution(1, 1, np.arange(1))
    reduced = reduce(sets, budget.share(0.5))
    rest, settled = reduced.sets, len(reduced.packed_columns)
    report = shifted(report, settled)
    members, upper = greedy_packing(rest, budget), int(quick_cover(rest)[0].sum())
    if len(members) < upper and not budget.expired and (rivals := _rivals(rest)):
        found = maximum_independent_set(rivals, budget.share(0.8), report)
        members, upper = max(members, found.members, key=len), min(upper, found.upper)
    best = Incumbent(members, upper, budget, maximise=True, report=report)
    if not best.budget.expired:  # No packing is larger than a fractional cover.
        best.prove(math.floor(fractional_cover(rest, budget.share(0.7)).upper))
    solve_integer(rest, best)
    columns = np.sort(np.concatenate((reduced.packed_columns, reduced.columns[best.members])))
    return Solution(len(columns), settled + best.bound, columns)


def _rivals(sets: Csr) -> Csr | None:
    """The graph that joins two columns of one row, unless long rows make it too large."""
    shape = sets.column_count, sets.column_count
    if (sets.lengths() ** 2).sum() <= MAX_RIVAL_PAIRS:
        beside = sets.take_rows(sets.entry_rows())
        return Csr.from_pairs(np.repeat(sets.indices, beside.lengths()), beside.indices, shape)
    if max(sets.row_count, sets.column_count) <= _MAX_DENSE_SIDE:
        dense = sets.to_dense().astype(np.float32)
        heads, tails = np.nonzero(dense.T @ dense)
        return Csr.from_pairs(heads, tails, shape)
    return None
