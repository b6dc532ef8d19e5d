"""A maximum independent set."""

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.highs import solve_integer
from fbtool.solvers.solution import Report, Solution
from fbtool.sparse import Csr


def maximum_independent_set(edges: Csr, budget: Budget, report: Report | None = None) -> Solution:
    """The most nodes with no edge between any two, in either direction. Loops are ignored."""
    size = edges.row_count
    rows = edges.entry_rows()
    apart = rows != edges.indices
    ends = np.concatenate((rows[apart], edges.indices[apart]))
    others = np.roll(ends, len(ends) // 2)
    graph = Csr.from_pairs(ends, others, (size, size))
    free = np.ones(size, dtype=bool)
    for node in np.argsort(graph.lengths(), kind="stable"):
        if free[node]:
            free[graph.row(node)] = False
    count = len(ends) // 2
    pairs = Csr.from_pairs(np.tile(np.arange(count), 2), ends, (count, size))
    return solve_integer(pairs, np.flatnonzero(free), budget, packing=True, report=report)
