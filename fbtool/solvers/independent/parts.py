"""The connected components of a core. α is the sum of theirs, so each is solved apart."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.components import component_labels
from fbtool.solvers.independent.core import Core, find_core
from fbtool.solvers.independent.greedy import breadth_first_set, greedy_bounds
from fbtool.solvers.independent.incumbent import Incumbent
from fbtool.solvers.independent.portfolio import ONE_WORD, Portfolio
from fbtool.solvers.independent.regions import bound_by_regions
from fbtool.solvers.kernel_arrays import integers
from fbtool.solvers.solution import Report
from fbtool.sparse import Csr, Ints, Mask

_QUICK_WORK = 900_000
"""What a component gets before any thread starts."""

_REGION_WORK = 3_000_000


class Components:
    """A graph's core, in components. `lower` and `upper` bound α of the whole graph."""

    def __init__(self, graph: Csr, budget: Budget) -> None:
        core = self._core = find_core(graph, budget) if _may_shrink(graph) else Core(graph)
        graph = core.graph
        chosen, leads = greedy_bounds(graph, budget)
        connected = graph.row_count <= ONE_WORD or 2 * graph.lengths().min() >= graph.row_count
        whole = connected or budget.expired
        self._labels = integers(graph.row_count) if whole else component_labels(graph, budget)
        self._sizes = np.bincount(self._labels)
        self._uppers = self._tally(leads)
        if core.crownless:
            self._uppers = np.minimum(self._uppers, self._sizes // 2)
            if (2 * self._uppers == self._sizes).any():
                side = breadth_first_set(graph, budget)
                better = self._tally(side) > self._tally(chosen)
                chosen = np.where(better[self._labels], side, chosen)
        self._chosen = chosen
        self.lower = core.gain + int(np.count_nonzero(chosen))
        self.upper = core.gain + int(self._uppers.sum())

    def members(self, budget: Budget) -> Ints:
        """The best set so far, as nodes of the whole graph."""
        return np.flatnonzero(self._core.lift(self._chosen, budget))

    def solve_easy(self, work: int, budget: Budget, report: Report) -> list[tuple[Ints, Portfolio]]:
        """Give each component about `work`, smallest first. Returns those that stay open."""
        report(self.lower, self.upper)
        hard = []
        for nodes, part in self._open_parts(budget):
            part.run_alone(work, budget)
            self._collect(nodes, part, report)
            if not part.incumbent.exact:
                hard.append((nodes, part))
        return hard

    def solve(self, budget: Budget, report: Report) -> None:
        """The hard components share the time, and then share again what any of them left."""
        hard = self.solve_easy(_QUICK_WORK, budget, report)
        while hard and not budget.expired:
            for place, (nodes, part) in enumerate(hard):
                share = budget.share(1 / (len(hard) - place))
                solve = partial(_solve_region, budget=share)
                regions = bound_by_regions(part.graph, part.incumbent, solve, share)
                part.run(share, regions, partial(self._collect, nodes, part, report))
            hard = [(nodes, part) for nodes, part in hard if not part.incumbent.exact]

    def _tally(self, marked: Mask) -> Ints:
        return np.bincount(self._labels[marked], minlength=len(self._sizes))

    def _open_parts(self, budget: Budget) -> Iterator[tuple[Ints, Portfolio]]:
        unsettled = np.flatnonzero(self._tally(self._chosen) < self._uppers)
        if not len(unsettled) or budget.expired:
            return
        order = np.argsort(self._labels, kind="stable")
        ends = np.cumsum(self._sizes)
        place = integers(len(order))
        for label in unsettled[np.argsort(self._sizes[unsettled], kind="stable")]:
            nodes = order[ends[label] - self._sizes[label] : ends[label]]
            graph = self._core.graph
            if len(nodes) < len(order):
                place[nodes] = np.arange(len(nodes))
                rows = graph.take_rows(nodes)
                graph = Csr(rows.starts, place[rows.indices], len(nodes))
            incumbent = Incumbent(np.flatnonzero(self._chosen[nodes]), int(self._uppers[label]))
            yield nodes, Portfolio(graph, incumbent)
            if budget.expired:
                return

    def _collect(self, nodes: Ints, part: Portfolio, report: Report) -> None:
        label = self._labels[nodes[0]]
        members, upper = part.incumbent.members, part.incumbent.upper
        if gain := len(members) - int(np.count_nonzero(self._chosen[nodes])):
            self.lower += gain
            self._chosen[nodes] = False
            self._chosen[nodes[members]] = True
        self.upper -= int(self._uppers[label]) - upper
        self._uppers[label] = upper
        report(self.lower, self.upper)


def _may_shrink(graph: Csr) -> bool:
    """Whether reductions are worth trying. They rarely apply where every degree is high."""
    return graph.row_count > ONE_WORD and 8 * int(graph.lengths().min()) < graph.row_count


def _solve_region(graph: Csr, budget: Budget) -> Incumbent:
    parts = Components(graph, budget)
    parts.solve_easy(_REGION_WORK, budget, lambda lower, upper: None)
    return Incumbent(parts.members(budget), parts.upper)
