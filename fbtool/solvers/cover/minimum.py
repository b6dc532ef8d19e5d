"""The fewest rows that hold every column."""

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.highs import solve_integer
from fbtool.solvers.solution import Report, Solution
from fbtool.sparse import Csr


def minimum_cover(sets: Csr, budget: Budget, report: Report | None = None) -> Solution:
    holders = sets.transposed()
    start = np.unique(holders.indices[holders.starts[:-1]])
    return solve_integer(holders, start, budget, packing=False, report=report)
