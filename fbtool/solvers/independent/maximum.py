"""A maximum independent set: reduce the graph, split it, and solve the parts that stay open."""

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.components import component_labels
from fbtool.solvers.independent.core import Core, find_core, undirected
from fbtool.solvers.independent.greedy import bipartite_sides, greedy_bounds
from fbtool.solvers.independent.linear import bound_linearly
from fbtool.solvers.independent.portfolio import ONE_WORD, Portfolio
from fbtool.solvers.independent.regions import bound_by_regions
from fbtool.solvers.parts import Parts
from fbtool.solvers.solution import Incumbent, Report, Solution, shifted
from fbtool.sparse import Csr, Ints, Mask

_QUICK_WORK = 900_000
"""What a component gets before any thread starts."""

_REGION_WORK = 3_000_000


def maximum_independent_set(edges: Csr, budget: Budget, report: Report | None = None) -> Solution:
    """The most nodes with no edge between any two, in either direction. Loops are ignored.

    If the budget runs out first, the result is a true interval, with a set that attains its lower
    end.
    """
    core, parts = _reduce_and_split(undirected(edges, budget), budget, report)
    parts.solve(lambda graph, best: Portfolio(graph, best).run(_QUICK_WORK), _solve_part, budget)
    return _lifted(core, parts, budget)


def _solve_part(graph: Csr, best: Incumbent) -> None:
    """Search, and bound by regions, while a second thread works on the linear program."""
    portfolio = Portfolio(graph, best)
    with best.second_thread(lambda: bound_linearly(graph, best)):
        for _ in bound_by_regions(graph, best, _solve_region):
            portfolio.take_turn(short=True)
        while not best.budget.expired:
            portfolio.take_turn()


def _solve_region(region: Csr, budget: Budget) -> Solution:
    core, parts = _reduce_and_split(region, budget, None)
    parts.try_each(lambda graph, best: Portfolio(graph, best).run(_REGION_WORK), budget)
    return _lifted(core, parts, budget)


def _reduce_and_split(graph: Csr, budget: Budget, report: Report | None) -> tuple[Core, Parts]:
    """The graph's core, and the components of the core with a first interval for each."""
    # Reductions rarely apply where every degree is high.
    may_shrink = graph.row_count > ONE_WORD and 8 * int(graph.lengths().min()) < graph.row_count
    core = find_core(graph, budget) if may_shrink else Core(graph)
    graph = core.graph
    chosen, leads = greedy_bounds(graph, budget)
    labels = component_labels(graph.starts, graph.indices, budget)
    sizes = np.bincount(labels)

    def tally(marked: Mask) -> Ints:
        return np.bincount(labels[marked], minlength=len(sizes))

    bounds = tally(leads)
    if core.crownless:  # Then at most half of each component is independent.
        bounds = np.minimum(bounds, sizes // 2)
        if (2 * bounds == sizes).any():
            side = bipartite_sides(graph, budget)
            chosen = np.where((tally(side) > tally(chosen))[labels], side, chosen)
    report = shifted(report, core.gain)
    return core, Parts(graph, (labels, labels), chosen, bounds, maximise=True, report=report)


def _lifted(core: Core, parts: Parts, budget: Budget) -> Solution:
    members = np.flatnonzero(core.lift(parts.chosen, budget))
    return Solution(len(members), core.gain + parts.upper, members)
