"""The units of users' own numbers: losses or rewards, and their range."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from fbtool.errors import Argument, FbtoolError
from fbtool.sparse import Floats
from fbtool.text import shown

Numbers = TypeVar("Numbers", float, Floats)


@dataclass(frozen=True)
class Units:
    """What users' numbers mean. Learners are always shown losses from 0 to 1."""

    low: float = 0.0
    high: float = 1.0
    rewards: bool = False

    @classmethod
    def of(cls, value_range: str | Iterable[float] | None, rewards: bool) -> Units:
        if value_range is None:
            return cls(rewards=rewards)
        try:
            ends = value_range.split(",") if isinstance(value_range, str) else value_range
            low, high = map(float, ends)
        except (TypeError, ValueError):
            low = high = math.nan
        if not (max(abs(low), abs(high)) <= 1e100 and high - low >= 1e-100):
            raise FbtoolError(
                Argument("value_range"),
                f" is two numbers, the lower first, such as 0,100; not {shown(str(value_range))}",
            )
        return cls(low, high, rewards)

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def noun(self) -> str:
        return "reward" if self.rewards else "loss"

    def losses(self, values: Floats, what: str) -> Floats:
        """`values` as losses from 0 to 1. A message calls one of them `what`."""
        if not (values.min() >= self.low and values.max() <= self.high):
            stray = values[~((values >= self.low) & (values <= self.high))][0]
            remedy = ("; give other ends with ", Argument("value_range")) * math.isfinite(stray)
            raise FbtoolError(
                f"{what} is from {self.low:.15g} to {self.high:.15g}, not {stray:.15g}", *remedy
            )
        return values if self == Units() else self.as_loss(values)

    def as_loss(self, value: Numbers) -> Numbers:
        return (self.high - value if self.rewards else value - self.low) / self.width

    def values(self, losses: Floats) -> Floats:
        return self.high - losses * self.width if self.rewards else self.low + losses * self.width
