"""Which methods to try on one connected part, and in which order.

The opening runs on one thread and counts work, not time, so its result never varies.
"""

from itertools import islice

from fbtool.budget import Budget
from fbtool.concurrency import run_together
from fbtool.solvers import highs
from fbtool.solvers.cover import branching
from fbtool.solvers.cover.elimination import MAX_TABLE_SIZE, cover_by_elimination
from fbtool.solvers.cover.estimates import feasible_prices, round_up
from fbtool.solvers.cover.first_order import approximations
from fbtool.solvers.cover.incidence import incidence_of
from fbtool.solvers.cover.local_search import LocalSearch
from fbtool.solvers.cover.ordering import narrow_ordering
from fbtool.solvers.cover.progress import Progress
from fbtool.solvers.cover.reductions import reduce
from fbtool.solvers.cover.team import Team
from fbtool.sparse import Csr

_CHEAP_TABLE_SIZE = 1 << 18
_TABLE_ENTRY_WORK = 10
_OPENING_SLICES = 3
_LOCAL_WORK = 200_000
_GUESS_FROM_ROWS = 400
_FIRST_ORDER_ENTRIES = 20_000
_DENSE = 0.03


def solve_part(sets: Csr, progress: Progress) -> None:
    """Narrow `progress` until it is exact or its budget ends."""
    budget = progress.budget
    graph = incidence_of(sets)
    ordering = narrow_ordering(graph, budget)
    table_size = ordering.table_size if ordering else MAX_TABLE_SIZE + 1

    def eliminate() -> None:
        if ordering and table_size <= MAX_TABLE_SIZE and not budget.expired:
            cover = cover_by_elimination(graph, ordering, budget)
            progress.add(0 if cover is None else len(cover), cover)

    if table_size <= max(_CHEAP_TABLE_SIZE, sets.row_count**2):
        eliminate()
    dense = len(sets.indices) >= _DENSE * sets.row_count * sets.column_count
    if sets.row_count >= _GUESS_FROM_ROWS and not dense and not budget.expired:
        _guess(sets, progress)
    if budget.expired:
        return
    local = LocalSearch(graph, progress.solution.members)

    def search_locally(work: int) -> None:
        progress.add(cover=local.run(work, progress.solution.lower, budget))

    search_locally(_LOCAL_WORK)
    team = Team(graph, progress) if branching.fits(graph, progress.solution.upper) else None
    if team:
        # Give the tree about a third of the work that the tables would take.
        rival = table_size * _TABLE_ENTRY_WORK // 3 if table_size <= MAX_TABLE_SIZE else 0
        for _ in range(max(_OPENING_SLICES, rival // branching.SLICE)):
            if not budget.expired:
                team.work(0)
                search_locally(_LOCAL_WORK)
    eliminate()

    def lead(_: Budget) -> None:
        while not budget.expired:
            if team:
                team.work(0)
            search_locally(_LOCAL_WORK if team else 10 * _LOCAL_WORK + sets.row_count)

    def second(_: Budget) -> None:
        if team and dense:
            while not budget.expired:
                team.work(1)
        else:
            _use_highs(sets, progress)

    if not budget.expired:
        run_together(budget, lead, second)


def _guess(sets: Csr, progress: Progress) -> None:
    guessed = reduce(sets, progress.budget.share(0.5), guessing=True)
    progress.add(cover=guessed.quick_cover())


def _use_highs(sets: Csr, progress: Progress) -> None:
    """Run HiGHS. On a large part, first-order bounds come before it, and go on if it declines."""
    budget = progress.budget
    rounds = approximations(sets, budget)

    def bound(count: int | None) -> None:
        for _, prices in islice(rounds, count):
            progress.add(int(round_up(feasible_prices(sets, prices).sum())))

    if len(sets.indices) > _FIRST_ORDER_ENTRIES:
        bound(4)
    if len(sets.indices) <= highs.MAX_ENTRIES and not budget.expired:
        found = highs.solve_integer(
            sets.transposed(),
            progress.solution.members,
            budget,
            packing=False,
            report=lambda lower, _: progress.add(lower),
            rival=lambda: progress.solution.members,
        )
        progress.add(found.lower, found.members)
    bound(None)
