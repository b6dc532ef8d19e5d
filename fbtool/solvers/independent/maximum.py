"""A maximum independent set: reduce the graph, split it, and solve the parts that stay open."""

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.independent.greedy import greedy_bounds
from fbtool.solvers.independent.incumbent import Incumbent
from fbtool.solvers.independent.pace import Pace
from fbtool.solvers.independent.parts import Parts
from fbtool.solvers.solution import Report, Solution
from fbtool.sparse import Csr


def maximum_independent_set(edges: Csr, budget: Budget, report: Report | None = None) -> Solution:
    """The most nodes with no edge between any two, in either direction. Loops are ignored.

    If the budget runs out first, the result is a true interval, with a set that attains its lower
    end. `report` is called from the calling thread.
    """
    graph = undirected(edges)
    pace = Pace(graph)
    chosen, leads = greedy_bounds(graph, pace, budget)
    first = Incumbent(np.flatnonzero(chosen), int(np.count_nonzero(leads)))
    lower, upper = -1, first.upper

    def narrow(new_lower: int, new_upper: int) -> None:
        nonlocal lower, upper
        if new_lower > lower or new_upper < upper:
            lower, upper = max(lower, new_lower), min(upper, new_upper)
            if report:
                report(lower, upper)

    narrow(first.lower, first.upper)
    if not first.exact and not budget.expired:
        parts = Parts(graph, pace, budget, (chosen, leads))
        parts.solve(budget, narrow)
        first.offer(parts.members(budget))
    return Solution(lower, upper, first.members)


def undirected(edges: Csr) -> Csr:
    """Both directions of every edge that is not a loop."""
    heads, tails = edges.entry_rows(), edges.indices
    if not (apart := heads != tails).all():
        heads, tails = heads[apart], tails[apart]
    shape = edges.row_count, edges.row_count
    return Csr.from_pairs(np.concatenate((heads, tails)), np.concatenate((tails, heads)), shape)
