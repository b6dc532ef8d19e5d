"""Which methods to try on one connected part of a set cover instance, and in which order.

Until the second thread starts, work is counted and not timed, so the result never varies.
"""

import math
from itertools import islice

import numpy as np

from fbtool.solvers import highs
from fbtool.solvers.cover import branching
from fbtool.solvers.cover.cuts import search_with_cuts
from fbtool.solvers.cover.estimates import (
    feasible_prices,
    greedy_packing,
    heaviest_holders,
    round_up,
)
from fbtool.solvers.cover.exhaustive import MAX_COLUMNS, ExhaustiveSearch
from fbtool.solvers.cover.first_order import approximations
from fbtool.solvers.cover.incidence import incidence_of
from fbtool.solvers.cover.local_search import LocalSearch
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr

_TINY_SIDE, _TINY_WORK = 64, 1_000_000
_SMALL_CELLS = 150_000
_LOCAL_WORK = 200_000
_PLAIN_WORK_PER_CELL = 300
_ROUNDS_BEFORE_HIGHS = 8

_TURNS_ALONE, _DENSE_TURNS_ALONE = 4, 50
"""The turns that the searches get on a small part, and on a dense one, before HiGHS starts."""

_DENSE = 0.25
"""From this share of filled cells on, a least cover has few rows."""

_SPARSE = 0.03
"""Above this share, HiGHS's cutting planes are unlikely to help."""


def solve_if_tiny(sets: Csr, best: Incumbent) -> None:
    """Try exhaustive search, which never waits for the compiler."""
    if max(sets.row_count, sets.column_count) <= _TINY_SIDE:
        ExhaustiveSearch(sets, best).run(_TINY_WORK)


def solve_part(sets: Csr, best: Incumbent) -> None:
    """Search until the incumbent's budget ends, with HiGHS on a second thread if that may help."""
    portfolio, cells = CoverPortfolio(sets, best), sets.row_count * sets.column_count
    if isinstance(portfolio.tree, ExhaustiveSearch):
        portfolio.run(_DENSE_TURNS_ALONE)
    elif portfolio.tree:
        if cells <= _SMALL_CELLS:
            portfolio.run(_TURNS_ALONE)
        if len(sets.indices) >= _SPARSE * cells:
            portfolio.run()
    if not best.budget.expired:
        with best.second_thread(lambda: _bound_linearly(sets, best)):
            portfolio.run()


class CoverPortfolio:
    """Local search, and a search tree if one suits the part. Each picks up where it stopped."""

    def __init__(self, sets: Csr, best: Incumbent) -> None:
        self._sets, self._best, self._turns = sets, best, 0
        graph, cells = incidence_of(sets), sets.row_count * sets.column_count
        self._local = LocalSearch(graph, best)
        self._local.run(_LOCAL_WORK)
        self.tree: ExhaustiveSearch | branching.Branching | None = None
        if best.budget.expired:
            return
        if len(sets.indices) >= _DENSE * cells and sets.column_count <= MAX_COLUMNS:
            self._local.run(5 * len(sets.indices))  # Each step visits many entries here.
            self.tree = ExhaustiveSearch(sets, best)
        elif branching.fits(graph, best.size):
            self.tree = branching.Branching(graph, best)
            if cells <= _SMALL_CELLS and not branching.is_ready():
                # HiGHS finds the bound of the root, which often saves waiting for the tree's code.
                # It offers no cover, so the witness does not depend on what is compiled.
                highs.bound_by_relaxation(sets.transposed(), best)

    def run(self, turns: float = math.inf) -> None:
        """Alternate the two searches, until they have had this many turns in all."""
        # Each round of cuts solves the relaxation anew, so the plain tree goes first.
        cells = self._sets.row_count * self._sets.column_count
        plain_turns = max(_PLAIN_WORK_PER_CELL * cells // branching.SLICE, 1)
        while self._turns < turns and not self._best.budget.expired:
            if isinstance(self.tree, branching.Branching) and self._turns == plain_turns:
                self._local.run(5 * _LOCAL_WORK)
                self.tree = search_with_cuts(self._sets, self._best) or self.tree
            if self.tree:
                self.tree.run(branching.SLICE)
            self._local.run(_LOCAL_WORK if self.tree else 10 * _LOCAL_WORK)
            self._turns += 1


def _bound_linearly(sets: Csr, best: Incumbent) -> None:
    """Take a few first-order steps, and run HiGHS. If it cannot finish, take more steps."""
    iterates = approximations(sets, best.budget)
    if len(sets.indices) > highs.MAX_ENTRIES:
        best.prove(len(greedy_packing(sets, best.budget)))
    else:
        for weights, prices in islice(iterates, _ROUNDS_BEFORE_HIGHS):
            best.offer(np.unique(heaviest_holders(sets, weights)))
            best.prove(int(round_up(feasible_prices(sets, prices).sum())))
        highs.solve_integer(sets.transposed(), best)
    for _, prices in iterates:
        best.prove(int(round_up(feasible_prices(sets, prices).sum())))
