"""The most columns of which no row holds two."""

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.highs import solve_integer
from fbtool.solvers.solution import Report, Solution
from fbtool.sparse import Csr


def maximum_packing(sets: Csr, budget: Budget, report: Report | None = None) -> Solution:
    start = np.arange(min(1, sets.column_count))
    return solve_integer(sets, start, budget, packing=True, report=report)
