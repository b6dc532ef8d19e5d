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
from fbtool.solvers.cover.team import Team
from fbtool.sparse import Csr

_CHEAP_TABLE_SIZE = 1 << 18
_TABLE_ENTRY_WORK = 10
_OPENING_SLICES = 3
_LOCAL_WORK = 200_000
_OPENING_CELLS = 150_000
_FIRST_ORDER_ENTRIES = 20_000
_DENSE = 0.03


def is_dense(sets: Csr) -> bool:
    """Whether cutting planes and reductions are unlikely to help."""
    return len(sets.indices) >= _DENSE * sets.row_count * sets.column_count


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
        small = sets.row_count * sets.column_count <= _OPENING_CELLS
        for _ in range(max(_OPENING_SLICES * small, rival // branching.SLICE)):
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
        if team and is_dense(sets):
            while not budget.expired:
                team.work(1)
        else:
            _use_highs(sets, progress)

    if not budget.expired:
        run_together(budget, lead, second)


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
