"""Shares the work on one connected graph between local search and branch and bound."""

from functools import cached_property

import numpy as np

from fbtool.kernels import quickest
from fbtool.solvers.independent.local_search import (
    BEST,
    TARGET,
    SwapSearch,
    new_swap_search,
    swap_nodes,
)
from fbtool.solvers.independent.tree import SearchTree, is_searchable
from fbtool.solvers.solution import Incumbent
from fbtool.solvers.work import SLICE
from fbtool.sparse import Csr

ONE_WORD = 64
"""Up to this many nodes, branch and bound needs no help from any other method."""

_FIRST_TURN, _SHORT_TURN = 30_000, 250_000
_EAGER_WALK, _PATIENCE = 1_000_000, 3
_PROBE_AFTER = 50_000_000
_LARGE = 500


class Portfolio:
    """The two searches, each of which picks up where it stopped."""

    def __init__(self, graph: Csr, best: Incumbent) -> None:
        self._graph, self._best = graph, best
        self._spent = self._gained_at = 0

    def run(self, work: int) -> None:
        """Take turns until about `work` has been spent in all."""
        while self._spent < work and not self._best.budget.expired:
            self.take_turn()

    def take_turn(self, *, short: bool = False) -> None:
        """Run each search once. Turns start short, so that an easy graph is soon done with."""
        work = min(self._spent // 2 + _FIRST_TURN, _SHORT_TURN if short else SLICE)
        self._spent += work
        if self._graph.row_count > ONE_WORD:
            self._search_locally(int(work * self._walk_share()))
        if is_searchable(self._graph) and not self._best.budget.expired:
            self._tree.advance(work)
            if self._spent > _PROBE_AFTER and not self._best.budget.expired:
                self._tree.probe(work // 10)

    @cached_property
    def _walk(self) -> SwapSearch:
        return new_swap_search(self._graph, self._best.members)

    @cached_property
    def _tree(self) -> SearchTree:
        return SearchTree(self._graph, self._best)

    def _walk_share(self) -> float:
        """On a graph that branch and bound can finish, local search soon has no more to find."""
        if self._graph.row_count > _LARGE:
            return 1
        eager = min(_EAGER_WALK, max(_PATIENCE * self._gained_at, _FIRST_TURN))
        return min(1, max((eager / self._spent) ** 0.5, 1 / 32))

    def _search_locally(self, work: int) -> None:
        walk, best = self._walk, self._best
        walk.counts[TARGET] = best.bound
        quickest(swap_nodes, work, best.budget)(walk, work)
        if walk.counts[BEST] > best.size:
            best.offer(np.flatnonzero(walk.best))
            self._gained_at = self._spent
