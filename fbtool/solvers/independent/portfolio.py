"""Shares the time among the methods that work on one connected graph."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from fbtool.budget import Budget
from fbtool.concurrency import result_of
from fbtool.kernels import is_loaded, order_ahead, quickest
from fbtool.solvers.independent.incumbent import Incumbent
from fbtool.solvers.independent.linear import bound_linearly
from fbtool.solvers.independent.local_search import (
    BEST,
    TARGET,
    SwapSearch,
    new_swap_search,
    swap_nodes,
)
from fbtool.solvers.independent.tree import SearchTree, is_searchable
from fbtool.solvers.work import SLICE
from fbtool.sparse import Csr

ONE_WORD = 64
"""Up to this many nodes, the search needs no help from any other method."""

_FIRST_ROUND = 30_000
_EAGER_WALK, _PATIENCE = 1_000_000, 3
_WORK_PER_SIDE_STEP = 250_000
_PROBE_AFTER = 50_000_000
_LARGE = 500


class Portfolio:
    """Rounds of local search and of branch and bound, which pick up where they stopped."""

    def __init__(self, graph: Csr, incumbent: Incumbent) -> None:
        self.graph = graph
        self.incumbent = incumbent
        self._spent = self._gained_at = 0
        self._tree: SearchTree | None = None

    def run_alone(self, work: int, budget: Budget) -> None:
        """Use this thread only, until about `work` has been spent in all."""
        while self._spent < work and self._is_open(budget):
            self._round(min(self._spent + _FIRST_ROUND, SLICE), budget)

    def run(
        self, budget: Budget, side_steps: Iterator[int], on_progress: Callable[[], None]
    ) -> None:
        """Go on until the budget ends, while a second thread works on the linear program.

        While `side_steps` last, one of them is taken in each round.
        """
        if not self._is_open(budget):
            return
        if not is_loaded(swap_nodes):  # It is the quickest to compile of all that the rounds need.
            order_ahead(swap_nodes, budget, self._walk, SLICE)
        stop = budget.share()
        arguments = self.graph, self.incumbent, stop
        with ThreadPoolExecutor(1) as second:
            try:
                linear = second.submit(bound_linearly, *arguments, searched=self._searchable)
                while self._is_open(budget):
                    most = SLICE if next(side_steps, None) is None else _WORK_PER_SIDE_STEP
                    # Short rounds at first, so that a quick linear bound is soon noticed.
                    work = min(self._spent // 4 + _FIRST_ROUND, most)
                    self._round(work, stop)
                    on_progress()
            finally:
                stop.cancel()
            result_of(linear)
        on_progress()

    def _is_open(self, budget: Budget) -> bool:
        return not self.incumbent.exact and not budget.expired

    @property
    def _searchable(self) -> bool:
        return is_searchable(self.graph)

    @cached_property
    def _walk(self) -> SwapSearch:
        return new_swap_search(self.graph, self.incumbent.members)

    def _round(self, work: int, budget: Budget) -> None:
        self._spent += work
        if self.graph.row_count > ONE_WORD:
            self._search_locally(int(work * self._walk_share()), budget)
        if self._searchable and not self.incumbent.exact:
            self._search(work, budget)

    def _search(self, work: int, budget: Budget) -> None:
        incumbent = self.incumbent
        tree = self._tree = self._tree or SearchTree(self.graph, budget)
        incumbent.offer(tree.advance(incumbent.members, work, budget))
        if tree.finished:
            incumbent.cap(incumbent.lower)
        elif self._spent > _PROBE_AFTER:
            incumbent.cap(tree.probe(incumbent.lower, incumbent.upper, work // 10, budget))

    def _walk_share(self) -> float:
        """On a graph that the search can finish, the walk soon has nothing more to find."""
        if self.graph.row_count > _LARGE:
            return 1
        eager = min(_EAGER_WALK, max(_PATIENCE * self._gained_at, _FIRST_ROUND))
        return min(1, max((eager / self._spent) ** 0.5, 1 / 32))

    def _search_locally(self, work: int, budget: Budget) -> None:
        self._walk.counts[TARGET] = self.incumbent.upper
        quickest(swap_nodes, work, budget)(self._walk, work)
        if self._walk.counts[BEST] > self.incumbent.lower:
            self.incumbent.offer(np.flatnonzero(self._walk.best))
            self._gained_at = self._spent
