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
