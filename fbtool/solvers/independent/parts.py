"""The connected components of a core. α is the sum of theirs, so each is solved apart."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.components import component_labels
from fbtool.solvers.independent.core import Core
from fbtool.solvers.independent.crown import one_side
from fbtool.solvers.independent.incumbent import Incumbent
from fbtool.solvers.independent.pace import Pace, integers
from fbtool.solvers.independent.portfolio import ONE_WORD, Portfolio
from fbtool.solvers.solution import Report
from fbtool.sparse import Csr, Ints, Mask

_QUICK_WORK = 3_000_000


class Parts:
    """`chosen` is the best set of the core so far. `lower` and `upper` bound α of the whole."""

    def __init__(self, core: Core, chosen: Mask, leads: Mask, pace: Pace, budget: Budget) -> None:
        graph = self._graph = core.graph
        self._pace = pace
        connected = graph.row_count <= ONE_WORD or 2 * graph.lengths().min() >= graph.row_count
        whole = connected or budget.expired
        labels = integers(graph.row_count) if whole else component_labels(graph, budget)
        self._labels = labels
        self._sizes = np.bincount(labels)
        self._uppers = np.bincount(labels[leads], minlength=len(self._sizes))
        if core.crownless:
            self._uppers = np.minimum(self._uppers, self._sizes // 2)
            if not budget.expired and (2 * self._uppers == self._sizes).any():
                side = one_side(graph, budget)
                halved = 2 * np.bincount(labels[side], minlength=len(self._sizes)) == self._sizes
                chosen = np.where(halved[labels], side, chosen)
        self.chosen = chosen
        self.lower = core.gain + int(np.count_nonzero(chosen))
        self.upper = core.gain + int(self._uppers.sum())

    def solve(self, budget: Budget, report: Report) -> None:
        """Give every component a little work, smallest first. Then share the time among the rest."""
        report(self.lower, self.upper)
        hard = []
        for nodes, part in self._open_parts(budget):
            part.run_alone(_QUICK_WORK, budget)
            self._collect(nodes, part, report)
            if not part.incumbent.exact:
                hard.append((nodes, part))
        while hard and not budget.expired:
            for place, (nodes, part) in enumerate(hard):
                share = budget.share(1 / (len(hard) - place))
                part.run(share, partial(self._collect, nodes, part, report))
            hard = [(nodes, part) for nodes, part in hard if not part.incumbent.exact]

    def _open_parts(self, budget: Budget) -> Iterator[tuple[Ints, Portfolio]]:
        lowers = np.bincount(self._labels[self.chosen], minlength=len(self._sizes))
        unsettled = np.flatnonzero(lowers < self._uppers)
        if not len(unsettled) or budget.expired:
            return
        order = np.argsort(self._labels, kind="stable")
        ends = np.cumsum(self._sizes)
        place = integers(len(order))
        for label in unsettled[np.argsort(self._sizes[unsettled], kind="stable")]:
            nodes = order[ends[label] - self._sizes[label] : ends[label]]
            graph = self._graph
            if len(nodes) < len(order):
                place[nodes] = np.arange(len(nodes))
                rows = graph.take_rows(nodes)
                graph = Csr(rows.starts, place[rows.indices], len(nodes))
            incumbent = Incumbent(np.flatnonzero(self.chosen[nodes]), int(self._uppers[label]))
            yield nodes, Portfolio(graph, incumbent, self._pace)
            if budget.expired:
                return

    def _collect(self, nodes: Ints, part: Portfolio, report: Report) -> None:
        label = self._labels[nodes[0]]
        members, upper = part.incumbent.members, part.incumbent.upper
        if gain := len(members) - int(np.count_nonzero(self.chosen[nodes])):
            self.lower += gain
            self.chosen[nodes] = False
            self.chosen[nodes[members]] = True
        self.upper -= int(self._uppers[label]) - upper
        self._uppers[label] = upper
        report(self.lower, self.upper)
