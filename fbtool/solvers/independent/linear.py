"""The linear program with a row a clique, and HiGHS's branch and cut where that is nearly tight."""

import math

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.highs import solve_integer, solve_relaxation
from fbtool.solvers.independent.cliques import edge_cliques
from fbtool.solvers.independent.incumbent import Incumbent
from fbtool.solvers.independent.pace import Pace
from fbtool.sparse import Csr, Floats

_PROMISING_RATIO = 1.1


def dual_bound(cliques: Csr, weights: Floats) -> int:
    """The bound on α that any weights on cliques prove, a node paying for what it lacks of 1."""
    received = np.bincount(cliques.indices, weights[cliques.entry_rows()], cliques.column_count)
    return math.floor(weights.sum() + np.maximum(1 - received, 0).sum() + 1e-6)


def bound_linearly(
    graph: Csr, incumbent: Incumbent, pace: Pace, budget: Budget, *, searched: bool
) -> None:
    """Narrow `incumbent`. If the graph is also `searched`, give up once this looks hopeless."""

    def hopeless(bound: float) -> bool:
        return searched and bound > _PROMISING_RATIO * incumbent.lower + 1

    cliques = edge_cliques(graph, pace, budget)
    # Equal shares are feasible, so the program cannot prove less than their sum.
    if cliques is None or hopeless(graph.row_count / cliques.lengths().max()):
        return
    relaxation = solve_relaxation(cliques, budget, packing=True)
    if relaxation is None:
        return
    incumbent.cap(dual_bound(cliques, relaxation.duals))
    if incumbent.exact or hopeless(incumbent.upper):
        return
    solution = solve_integer(
        cliques, incumbent.members, budget, packing=True, report=lambda _, top: incumbent.cap(top)
    )
    incumbent.offer(solution.members)
    incumbent.cap(solution.upper)
