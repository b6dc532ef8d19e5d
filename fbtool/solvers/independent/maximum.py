"""A maximum independent set: reduce the graph, split it, and solve the parts that stay open."""

from fbtool.budget import Budget
from fbtool.solvers.independent.parts import Components
from fbtool.solvers.independent.undirected import undirected
from fbtool.solvers.solution import Narrowing, Report, Solution
from fbtool.sparse import Csr


def maximum_independent_set(edges: Csr, budget: Budget, report: Report | None = None) -> Solution:
    """The most nodes with no edge between any two, in either direction. Loops are ignored.

    If the budget runs out first, the result is a true interval, with a set that attains its lower
    end. `report` is called from the calling thread.
    """
    parts = Components(undirected(edges, budget), budget)
    known = Narrowing(parts.lower, parts.upper, report)
    if not known.exact:
        parts.solve(budget, known.narrow)
    return Solution(known.lower, known.upper, parts.members(budget))
