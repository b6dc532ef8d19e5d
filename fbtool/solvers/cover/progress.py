"""What several searches of one instance have found so far."""

import threading

from fbtool.budget import Budget
from fbtool.solvers.solution import Report, Solution
from fbtool.sparse import Ints


class CoverProgress:
    """The best cover and the best lower bound. `budget` ends when they meet. Any thread may add."""

    def __init__(self, known: Solution, budget: Budget, report: Report) -> None:
        self.solution = known
        self.budget = budget.share()
        self._report = report
        self._lock = threading.Lock()
        if known.exact:
            self.budget.cancel()

    def add(self, lower: int = 0, cover: Ints | None = None) -> None:
        with self._lock:
            old = self.solution
            members = old.members if cover is None or len(cover) >= old.upper else cover
            if lower <= old.lower and members is old.members:
                return
            self.solution = Solution(max(int(lower), old.lower), len(members), members)
            if self.solution.exact:
                self.budget.cancel()
            self._report(self.solution.lower, self.solution.upper)
