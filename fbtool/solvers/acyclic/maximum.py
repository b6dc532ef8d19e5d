"""A largest acyclic set: reduce the graph, split it, and find each part's least feedback set.

Hard parts stay open whatever the time, so each method is tried only where it is likely to pay.
"""

import math
from functools import partial

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.acyclic import sweeps
from fbtool.solvers.acyclic.cycles import cover_cycles
from fbtool.solvers.acyclic.reductions import Shrinking
from fbtool.solvers.acyclic.search import search
from fbtool.solvers.independent import maximum_independent_set
from fbtool.solvers.parts import Parts
from fbtool.solvers.solution import Incumbent, Report, Solution
from fbtool.solvers.work import extent
from fbtool.sparse import Csr, Ints

_UNREDUCED_NODES = 24
_OPENING_STEPS_PER_NODE = 300
_MOST_REDUCED_EXTENT = 1_000_000
_MOST_COVERED_DENSITY = 0.25
"""Above it the linear relaxation is weak, and the search does better."""

# What a second of patience buys.
_STEPS = 700_000
_GREEDY_EXTENT = 400_000
_CLOSABLE_GAP = 40
_BACKSTOP_SECONDS = 4


def maximum_acyclic_set(
    edges: Csr, budget: Budget, report: Report | None = None, patience: float = math.inf
) -> Solution:
    """The most nodes with no directed cycle among them. Loops are ignored.

    `patience` is roughly the seconds to spend on parts that resist, counted in steps where it
    can be. What is open when it or the budget ends is a true interval, with a set at its lower end.

    >>> triangle = Csr.from_pairs(np.array([0, 1, 2]), np.array([1, 2, 0]), (3, 3))
    >>> maximum_acyclic_set(triangle, Budget()).upper
    2
    """
    size = edges.row_count
    edges = sweeps.keep_entries(edges, edges.entry_rows() != edges.indices)
    dropped, nodes, edges = _reduce(edges, budget)
    left = size - len(dropped)
    parts = _split(edges, budget, report and (lambda low, high: report(left - high, left - low)))
    parts.try_each(partial(_solve_if_easy, patience=patience), budget)
    each = patience / max(len(parts.open_parts()), 1)
    backstop = budget.share(at_most=_BACKSTOP_SECONDS * patience)
    parts.share_time(partial(_solve_part, patience=each), backstop)
    members = _all_but(np.concatenate((dropped, nodes[parts.chosen])), size)
    return Solution(len(members), left - parts.lower, members)


def _reduce(edges: Csr, budget: Budget) -> tuple[Ints, Ints, Csr]:
    """Nodes to drop, the nodes that hold every cycle left, and the graph on those."""
    nodes = np.arange(edges.row_count)
    if edges.row_count <= _UNREDUCED_NODES:
        return nodes[:0], nodes, edges
    _, edges = sweeps.strong_components(edges, budget)
    cyclic = edges.lengths() > 0
    nodes, edges = nodes[cyclic], edges.induced(cyclic)
    if extent(edges) > _MOST_REDUCED_EXTENT or budget.expired:
        return nodes[:0], nodes, edges
    shrinking = Shrinking(edges)
    left, edges = shrinking.reduce(budget.share(0.5))
    return nodes[np.array(shrinking.dropped, dtype=np.int64)], nodes[left], edges


def _split(edges: Csr, budget: Budget, report: Report | None) -> Parts:
    """The strong components, with a first interval for the least feedback set of each."""
    labels, edges = sweeps.strong_components(edges, budget)
    chosen = sweeps.quick_feedback_set(edges, budget)
    bounds = np.bincount(labels, sweeps.quick_lower_bound(edges, budget)).astype(np.int64)
    return Parts(edges, (labels, labels), chosen, bounds, maximise=False, report=report)


def _solve_if_easy(edges: Csr, best: Incumbent, patience: float) -> None:
    if extent(edges) <= min(_GREEDY_EXTENT * patience, _MOST_REDUCED_EXTENT):
        best.offer(Shrinking(edges).drop_greedily([], best.budget))
    search(edges, best, _OPENING_STEPS_PER_NODE * edges.row_count)


def _solve_part(edges: Csr, best: Incumbent, patience: float) -> None:
    size, budget = edges.row_count, best.budget
    search(edges, best, _STEPS * min(patience / 2, 1))
    if budget.expired or extent(edges) > _MOST_REDUCED_EXTENT:
        return
    two_way = sweeps.keep_entries(edges, sweeps.two_way_entries(edges))
    if len(two_way.indices) > size:
        # A feedback set holds an end of each two-way edge, which is α's problem.
        only = len(two_way.indices) == len(edges.indices)
        found = maximum_independent_set(two_way, budget.share(1 if only else 0.5))
        members = _all_but(found.members, size)
        best.offer(members if only else Shrinking(edges).drop_greedily(members.tolist(), budget))
        best.prove(size - found.upper)
    sparse = len(edges.indices) <= _MOST_COVERED_DENSITY * size**2
    if sparse and best.size - best.bound <= _CLOSABLE_GAP * patience and not budget.expired:
        cover_cycles(edges, best, budget.share(0.7))
    if patience > 2:  # Else the first search had as many steps.
        search(edges, best, _STEPS * patience)


def _all_but(nodes: Ints, size: int) -> Ints:
    return np.delete(np.arange(size), nodes)
