"""HiGHS alone, which the tests of the other methods compare with."""

import numpy as np

from fbtool.solvers.highs import solve_integer
from fbtool.solvers.solution import Incumbent, Solution
from set_systems import as_sets


def cover(matrix, budget, report=None):
    best = Incumbent(np.arange(len(matrix)), 0, budget, maximise=False, report=report)
    solve_integer(as_sets(matrix.T), best)
    return Solution(best.bound, best.size, best.members)


def pack(matrix, budget):
    best = Incumbent(np.arange(0), matrix.shape[1], budget, maximise=True)
    solve_integer(as_sets(matrix), best)
    return Solution(best.size, best.bound, best.members)
