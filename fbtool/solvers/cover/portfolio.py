"""Which methods to try on one connected part of a set cover instance, and in which order.

Until the second thread starts, work is counted and not timed, so the result never varies.
"""

import math
from itertools import islice

from fbtool.solvers import highs
from fbtool.solvers.cover import branching
from fbtool.solvers.cover.cuts import search_with_cuts
from fbtool.solvers.cover.estimates import feasible_prices, greedy_packing, round_up
from fbtool.solvers.cover.exhaustive import search_exhaustively
from fbtool.solvers.cover.first_order import approximations
from fbtool.solvers.cover.incidence import incidence_of
from fbtool.solvers.cover.local_search import LocalSearch
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr

_TINY_SIDE = 63
_SMALL_CELLS = 150_000
_TURNS_ALONE = 4
_LOCAL_WORK = 200_000
_PLAIN_WORK_PER_CELL = 300

# The work of exhaustive search: on a tiny part, on a dense one, and in place of a compilation.
_TINY_WORK, _DENSE_WORK, _UNCOMPILED_WORK = 15_000, 300_000, 1_000_000

_DENSE = 0.25
"""From this share of filled cells on, a least cover has few rows."""

_SPARSE = 0.03
"""Above this share, HiGHS's cutting planes are unlikely to help."""


def solve_if_easy(sets: Csr, best: Incumbent) -> None:
    """Try exhaustive search, on a part that is tiny or dense."""
    cells = sets.row_count * sets.column_count
    if _is_tiny(sets):
        search_exhaustively(sets, best, _TINY_WORK)
    elif _DENSE * cells <= len(sets.indices) <= highs.MAX_ENTRIES:
        search_exhaustively(sets, best, _DENSE_WORK)


def _is_tiny(sets: Csr) -> bool:
    return max(sets.row_count, sets.column_count) <= _TINY_SIDE


def solve_part(sets: Csr, best: Incumbent) -> None:
    """Search until the incumbent's budget ends, with HiGHS on a second thread if that may help."""
    portfolio, cells = CoverPortfolio(sets, best), sets.row_count * sets.column_count
    if cells <= _SMALL_CELLS:
        portfolio.bound_while_compiling()
        portfolio.run(_TURNS_ALONE)
    if portfolio.tree and len(sets.indices) >= _SPARSE * cells:
        portfolio.run()
    elif not best.budget.expired:
        with best.second_thread(lambda: _bound_linearly(sets, best)):
            portfolio.run()


class CoverPortfolio:
    """Local search, and branch and bound if its tableaus fit. Each picks up where it stopped."""

    def __init__(self, sets: Csr, best: Incumbent) -> None:
        self._sets, self._best, self._turns = sets, best, 0
        graph = incidence_of(sets)
        self._local = LocalSearch(graph, best)
        self._local.run(_LOCAL_WORK)
        wanted = not best.budget.expired and branching.fits(graph, best.size)
        self.tree = branching.Branching(graph, best) if wanted else None

    def bound_while_compiling(self) -> None:
        """Until the tree's code is ready, try bounds that need none. They are often enough.

        They offer no cover, so that the witness does not depend on what is compiled.
        """
        sets, best = self._sets, self._best
        if not self.tree or branching.is_ready():
            return
        if _is_tiny(sets):
            trial = Incumbent(best.members, best.bound, best.budget, maximise=False)
            search_exhaustively(sets, trial, _UNCOMPILED_WORK)
            best.prove(trial.bound)
        if not best.budget.expired:
            self.tree.order_code()
            highs.bound_by_relaxation(sets.transposed(), best)
            self._local.order_code()

    def run(self, turns: float = math.inf) -> None:
        """Alternate the two searches, until they have had this many turns in all."""
        # Each round of cuts solves the relaxation anew, so the plain tree goes first.
        cells = self._sets.row_count * self._sets.column_count
        plain_turns = max(_PLAIN_WORK_PER_CELL * cells // branching.SLICE, 1)
        while self._turns < turns and not self._best.budget.expired:
            if self.tree and self._turns == plain_turns:
                self._local.run(5 * _LOCAL_WORK)
                self.tree = search_with_cuts(self._sets, self._best) or self.tree
            if self.tree:
                self.tree.run()
            self._local.run(_LOCAL_WORK if self.tree else 10 * _LOCAL_WORK)
            self._turns += 1


def _bound_linearly(sets: Csr, best: Incumbent) -> None:
    """Run HiGHS. A few first-order bounds come before it, and more if the part is too large."""
    iterates = approximations(sets, best.budget)

    def bound(rounds: int | None) -> None:
        for _, prices in islice(iterates, rounds):
            best.prove(int(round_up(feasible_prices(sets, prices).sum())))

    if len(sets.indices) > highs.MAX_ENTRIES:
        best.prove(len(greedy_packing(sets, best.budget)))
    bound(4)
    if len(sets.indices) <= highs.MAX_ENTRIES:
        highs.solve_integer(sets.transposed(), best)
    bound(None)
