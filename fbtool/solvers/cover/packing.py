"""The most columns of which no row holds two: an independent set among rival columns."""

import math

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.cover.estimates import greedy_packing, quick_cover
from fbtool.solvers.cover.fractional import fractional_upper_bound
from fbtool.solvers.cover.reductions import reduce
from fbtool.solvers.highs import solve_integer
from fbtool.solvers.independent import maximum_independent_set
from fbtool.solvers.solution import Narrowing, Report, Solution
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
    members = greedy_packing(rest, budget)
    known = Narrowing(len(members), len(quick_cover(rest)[0]), report, offset=settled)

    def is_open() -> bool:
        return not known.exact and not budget.expired

    if is_open() and (rivals := _rivals(rest)):
        found = maximum_independent_set(rivals, budget.share(0.8), known.narrow)
        members = max(members, found.members, key=len)
        known.narrow(len(members), found.upper)
    if is_open():
        known.narrow(known.lower, math.floor(fractional_upper_bound(rest, budget.share(0.7))))
    if is_open():
        found = solve_integer(rest, members, budget, packing=True, report=known.narrow)
        members = found.members
        known.narrow(found.lower, found.upper)
    columns = np.sort(np.concatenate((reduced.packed_columns, reduced.columns[members])))
    return Solution(len(columns), settled + known.upper, columns)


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
