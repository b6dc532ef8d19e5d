"""Which methods to try on one connected part, and in which order.

The opening runs on one thread and counts work, not time, so its result never varies.
"""

from functools import cached_property
from itertools import islice

from fbtool.budget import Budget
from fbtool.concurrency import run_together
from fbtool.solvers import highs
from fbtool.solvers.cover import branching
from fbtool.solvers.cover.cuts import with_cuts
from fbtool.solvers.cover.elimination import ENTRY_WORK, MAX_TABLE_SIZE, cover_by_elimination
from fbtool.solvers.cover.endgame import endgame_pays
from fbtool.solvers.cover.estimates import feasible_prices, greedy_packing, round_up
from fbtool.solvers.cover.first_order import approximations
from fbtool.solvers.cover.incidence import incidence_of
from fbtool.solvers.cover.local_search import LocalSearch
from fbtool.solvers.cover.ordering import narrow_ordering
from fbtool.solvers.cover.progress import CoverProgress
from fbtool.sparse import Csr

_CHEAP_TABLE_SIZE = 1 << 18
_FAIR_TABLE_SIZE = 1 << 23
_OPENING_SLICES = 3
_PLAIN_WORK_PER_CELL = 300
_LOCAL_WORK = 200_000
_OPENING_CELLS = 150_000
_FIRST_ORDER_ENTRIES = 20_000
_DENSE = 0.03
"""From this share of filled cells on, HiGHS's cutting planes are unlikely to help."""


def solve_part(sets: Csr, progress: CoverProgress) -> None:
    """Narrow `progress` until it is exact or its budget ends."""
    part = _Part(sets, progress)
    cells = sets.row_count * sets.column_count
    small = cells <= _OPENING_CELLS
    # These tables cost about as much as solving the relaxation once or twice.
    if part.table_size <= min(max(_CHEAP_TABLE_SIZE, 10 * cells), MAX_TABLE_SIZE):
        part.eliminate()
    if progress.budget.expired:
        return
    if small:
        part.order_tree_code()
    part.plant_tree()
    if small:
        if not branching.is_ready():
            part.bound_linearly()
            part.order_local_code()
        part.search(1)
        part.add_cuts()
        part.search(_OPENING_SLICES)
    if part.table_size <= _FAIR_TABLE_SIZE:
        part.eliminate()

    def lead(budget: Budget) -> None:
        if not small:
            # Each round of cuts solves the relaxation anew, so the plain tree goes first.
            part.search(_PLAIN_WORK_PER_CELL * cells // branching.SLICE if part.tree else 0)
            part.add_cuts()
        if part.table_size <= MAX_TABLE_SIZE:
            # The tree gets about a third of the work that the tables will take.
            part.search(part.table_size * ENTRY_WORK // 3 // branching.SLICE)
            part.eliminate()
        while not budget.expired:
            part.search(1)

    def second(budget: Budget) -> None:
        if not part.tree or len(sets.indices) < _DENSE * cells:
            _use_highs(sets, progress)

    if not progress.budget.expired:
        run_together(progress.budget, lead, second)


class _Part:
    """The methods of the leading thread. Each does nothing once the budget has ended."""

    def __init__(self, sets: Csr, progress: CoverProgress) -> None:
        self._sets, self._progress, self._budget = sets, progress, progress.budget
        self._graph = incidence_of(sets)
        self._ordering = narrow_ordering(self._graph, self._budget)
        self.table_size = self._ordering.table_size if self._ordering else MAX_TABLE_SIZE + 1
        self.tree: branching.Branching | None = None

    def eliminate(self) -> None:
        if self._ordering and not self._budget.expired:
            cover = cover_by_elimination(self._graph, self._ordering, self._budget)
            self._progress.add(0 if cover is None else len(cover), cover)

    def order_tree_code(self) -> None:
        """The tree takes longest to compile, so that begins before the local search does."""
        if not branching.is_ready():
            tree = branching.Branching(self._graph, 0, endgame=endgame_pays(self._sets))
            tree.order_code(self._budget)

    def order_local_code(self) -> None:
        """If the tree is needed, so is more local search, which can be compiled beside it."""
        if not self._budget.expired:
            self._local.order_code(self._budget)

    def plant_tree(self) -> None:
        self._search_locally(_LOCAL_WORK)
        upper = self._progress.solution.upper
        if not self._budget.expired and branching.fits(self._graph, upper):
            self.tree = branching.Branching(self._graph, upper, endgame=endgame_pays(self._sets))

    def bound_linearly(self) -> None:
        """The bound of the tree's root, without waiting for the tree's code. No cover changes."""
        holders = self._sets.transposed()
        if relaxation := highs.solve_relaxation(holders, self._budget, packing=False):
            self._progress.add(highs.dual_bound(holders, relaxation.duals, packing=False))

    def add_cuts(self) -> None:
        """Begin the tree again with cuts, if they help."""
        if self.tree and not self._budget.expired:
            self._search_locally(5 * _LOCAL_WORK)
            upper = self._progress.solution.upper
            if cut := with_cuts(self._sets, upper, self._budget):
                self.tree = branching.Branching(cut[0], upper, demands=cut[1])

    def search(self, slices: int) -> None:
        """Take turns at the tree and at local search, which gets all the time if there is none."""
        for _ in range(slices):
            if self._budget.expired:
                return
            if self.tree:
                progress = self._progress
                progress.add(cover=self.tree.run(progress.solution.upper, self._budget))
                progress.add(int(round_up(min(self.tree.bound, progress.solution.upper))))
            self._search_locally(_LOCAL_WORK if self.tree else 10 * _LOCAL_WORK)

    @cached_property
    def _local(self) -> LocalSearch:
        return LocalSearch(self._graph, self._progress.solution.members)

    def _search_locally(self, work: int) -> None:
        lower = self._progress.solution.lower
        self._progress.add(cover=self._local.run(work + self._sets.row_count, lower, self._budget))


def _use_highs(sets: Csr, progress: CoverProgress) -> None:
    """Run HiGHS. On a large part, first-order bounds come before it, and go on if it declines."""
    budget = progress.budget
    rounds = approximations(sets, budget)

    def bound(count: int | None) -> None:
        for _, prices in islice(rounds, count):
            progress.add(int(round_up(feasible_prices(sets, prices).sum())))

    if len(sets.indices) > highs.MAX_ENTRIES:
        progress.add(len(greedy_packing(sets, budget)))
    if len(sets.indices) > _FIRST_ORDER_ENTRIES:
        bound(4)
    if len(sets.indices) <= highs.MAX_ENTRIES and not budget.expired:
        found = highs.solve_integer(
            sets.transposed(),
            progress.solution.members,
            budget,
            packing=False,
            report=lambda lower, _: progress.add(lower),
        )
        progress.add(found.lower, found.members)
    bound(None)
