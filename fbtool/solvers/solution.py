"""What a solver knows while it runs, and what it returns whenever it is stopped."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from fbtool.budget import Budget
from fbtool.concurrency import result_of
from fbtool.sparse import Ints


@dataclass(frozen=True, eq=False)
class Solution:
    """A proved interval for the optimum, and the best choice found, which attains one end."""

    lower: int
    upper: int
    members: Ints

    @property
    def exact(self) -> bool:
        return self.lower == self.upper


Report = Callable[[int, int], None]
"""Receives a proved interval, lower end first, whenever it narrows. Any thread may call it."""


def shifted(report: Report | None, settled: int) -> Report | None:
    """The report for what is left of a problem, once `settled` of its optimum is known."""
    return report and (lambda lower, upper: report(settled + lower, settled + upper))


class Incumbent:
    """The best solution found, and the best bound proved on the optimum. Any thread may add to it.

    Its `budget` ends when the two meet, so a method that watches that needs no other test to stop.
    """

    def __init__(
        self,
        members: Ints,
        bound: int,
        budget: Budget,
        *,
        maximise: bool,
        report: Report | None = None,
    ) -> None:
        self.members, self.bound, self.maximise = members, bound, maximise
        self.budget = budget.share()
        self._report = report
        self._lock = threading.Lock()
        self._changed()

    @property
    def size(self) -> int:
        return len(self.members)

    def offer(self, members: Ints) -> None:
        """Keep this solution if it is the best so far."""
        with self._lock:
            if self._is_better(len(members), self.size):
                self.members = members
                self._changed()

    def prove(self, bound: int) -> None:
        """Note that no solution is better than `bound`."""
        with self._lock:
            if self._is_better(self.bound, bound):
                self.bound = bound
                self._changed()

    @contextmanager
    def second_thread(self, method: Callable[[], None]) -> Iterator[None]:
        """Run `method` beside the block. Leaving the block ends `budget`, and waits for it."""
        with ThreadPoolExecutor(1) as pool:
            try:
                running = pool.submit(method)
                yield
            finally:
                self.budget.cancel()
            result_of(running)

    def _is_better(self, size: int, other: int) -> bool:
        return size > other if self.maximise else size < other

    def _changed(self) -> None:
        lower, upper = (self.size, self.bound) if self.maximise else (self.bound, self.size)
        if lower == upper:
            self.budget.cancel()
        if self._report:
            self._report(lower, upper)
