"""A maximum independent set: reduce the graph, split it, and solve the parts that stay open."""

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.independent.greedy import greedy_bounds
from fbtool.solvers.independent.pace import Pace
from fbtool.solvers.independent.parts import Parts
from fbtool.solvers.solution import Narrowing, Report, Solution
from fbtool.sparse import Csr


def maximum_independent_set(edges: Csr, budget: Budget, report: Report | None = None) -> Solution:
    """The most nodes with no edge between any two, in either direction. Loops are ignored.

    If the budget runs out first, the result is a true interval, with a set that attains its lower
    end. `report` is called from the calling thread.
    """
    graph = undirected(edges)
    pace = Pace(graph)
    chosen, leads = greedy_bounds(graph, pace, budget)
    members = np.flatnonzero(chosen)
    known = Narrowing(len(members), int(np.count_nonzero(leads)), report)
    if not known.exact and not budget.expired:
        parts = Parts(graph, pace, budget, (chosen, leads))
        parts.solve(budget, known.narrow)
        if parts.lower > len(members):
            return Solution(known.lower, known.upper, parts.members(budget))
    return Solution(known.lower, known.upper, members)


def undirected(edges: Csr) -> Csr:
    """Both directions of every edge that is not a loop."""
    heads, tails = edges.entry_rows(), edges.indices
    if not (apart := heads != tails).all():
        heads, tails = heads[apart], tails[apart]
    shape = edges.row_count, edges.row_count
    return Csr.from_pairs(np.concatenate((heads, tails)), np.concatenate((tails, heads)), shape)
