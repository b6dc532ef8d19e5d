"""What a solver returns, whenever it is stopped."""

from collections.abc import Callable
from dataclasses import dataclass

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
"""Receives a proved interval, lower end first, each time that it narrows."""


class Narrowing:
    """The tightest interval proved so far, which is reported at first and when it narrows.

    The report adds `offset`, the part of the optimum that is already settled, to both ends.
    """

    def __init__(self, lower: int, upper: int, report: Report | None, offset: int = 0) -> None:
        self.lower, self.upper = -1, upper
        self._report, self._offset = report, offset
        self.narrow(lower, upper)

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    def narrow(self, lower: int, upper: int) -> None:
        if lower > self.lower or upper < self.upper:
            self.lower, self.upper = max(self.lower, lower), min(self.upper, upper)
            if self._report:
                self._report(self._offset + self.lower, self._offset + self.upper)
