"""The fewest rows that hold every column: reduce, split into parts, and solve each."""

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.cover.estimates import quick_cover, round_up
from fbtool.solvers.cover.parts import Parts, split
from fbtool.solvers.cover.portfolio import solve_part
from fbtool.solvers.cover.progress import CoverProgress
from fbtool.solvers.cover.reductions import reduce
from fbtool.solvers.cover.word_search import solve_small_parts
from fbtool.solvers.solution import Report, Solution
from fbtool.sparse import Csr, Ints


def minimum_cover(sets: Csr, budget: Budget, report: Report | None = None) -> Solution:
    """A least cover or, if the budget ends first, the best one found and a true interval.

    Every column must be in some row. `report` may be called from another thread.

    >>> sets = Csr.from_pairs(np.array([0, 1, 1, 2]), np.array([0, 0, 1, 2]), (3, 3))
    >>> minimum_cover(sets, Budget())
    Solution(lower=2, upper=2, members=array([1, 2]))
    """
    tell = report or (lambda lower, upper: None)
    full = np.flatnonzero(sets.lengths() == sets.column_count)[: min(1, sets.column_count)]
    if len(full) == min(1, sets.column_count):
        tell(len(full), len(full))
        return Solution(len(full), len(full), full)
    reduced = reduce(sets, budget.share(0.5))
    members = reduced.taken_rows
    lower = taken = len(members)
    if reduced.sets.column_count:
        parts = split(reduced.sets, budget)
        rest, rows = _solve_parts(parts, budget, lambda low, high: tell(taken + low, taken + high))
        lower += rest
        members = np.sort(np.concatenate((members, reduced.rows[parts.rows[rows]])))
    else:
        tell(taken, taken)
    return Solution(lower, len(members), members)


def _solve_parts(parts: Parts, budget: Budget, report: Report) -> tuple[int, Ints]:
    """A lower bound, and the rows of a cover."""
    sets, row_counts = parts.sets, np.diff(parts.row_starts)
    cover, prices = quick_cover(sets)
    lowers = round_up(np.add.reduceat(prices, parts.column_starts[:-1]))
    uppers, chosen = row_counts + 1, np.zeros(sets.row_count, dtype=bool)

    def adopt(rows: Ints) -> None:
        """Use these rows in each part where they are fewer. They cover every part they touch."""
        marked = np.bincount(rows, minlength=sets.row_count)
        sizes = np.add.reduceat(marked, parts.row_starts[:-1])
        better = (sizes > 0) & (sizes < uppers)
        np.copyto(uppers, sizes, where=better)
        np.copyto(chosen, marked > 0, where=np.repeat(better, row_counts))

    adopt(cover)
    solved, cover = solve_small_parts(parts, budget)
    adopt(cover)
    lowers[solved] = uppers[solved]
    totals = [int(lowers.sum()), int(uppers.sum())]
    report(*totals)

    def work_on(part: int, share: Budget) -> None:
        def narrowed(lower: int, upper: int) -> None:
            totals[0] += lower - int(lowers[part])
            totals[1] += upper - int(uppers[part])
            lowers[part], uppers[part] = lower, upper
            report(*totals)

        own = chosen[parts.row_starts[part] : parts.row_starts[part + 1]]
        known = Solution(int(lowers[part]), int(uppers[part]), np.flatnonzero(own))
        progress = CoverProgress(known, share, narrowed)
        solve_part(parts[part], progress)
        own[:] = False
        own[progress.solution.members] = True

    # No part may take the time of all the others. What is left over goes to another round.
    while len(open_parts := np.flatnonzero(lowers < uppers)) and not budget.expired:
        sizes = parts.sizes[open_parts]
        fractions = np.maximum(sizes / np.cumsum(sizes[::-1])[::-1], 0.05)
        for part, fraction in zip(open_parts.tolist(), fractions.tolist(), strict=True):
            if budget.expired:
                break
            work_on(part, budget.share(fraction))
    return totals[0], np.flatnonzero(chosen)
