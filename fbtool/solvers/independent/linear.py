"""The linear program with a row a clique, and HiGHS's branch and cut where that is nearly tight."""

from fbtool.solvers.highs import bound_by_relaxation, solve_integer
from fbtool.solvers.independent.cliques import edge_cliques
from fbtool.solvers.independent.tree import is_searchable
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr

_PROMISING_RATIO = 1.1


def bound_linearly(graph: Csr, best: Incumbent) -> None:
    """Improve `best`. If branch and bound can take the graph, give up once this looks hopeless."""

    def hopeless(bound: float) -> bool:
        return is_searchable(graph) and bound > _PROMISING_RATIO * best.size + 1

    cliques = edge_cliques(graph, best.budget)
    # Equal shares are feasible, so the program cannot prove less than their sum.
    if cliques is None or hopeless(graph.row_count / cliques.lengths().max()):
        return
    bound_by_relaxation(cliques, best)
    if not hopeless(best.bound):
        solve_integer(cliques, best)
