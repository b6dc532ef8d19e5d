"""The settings of a learner that users may override, and the values that each allows."""

import math
from dataclasses import dataclass
from numbers import Real
from operator import index

from fbtool.errors import FbtoolError
from fbtool.limits import MAX_HORIZON
from fbtool.text import shown


@dataclass(frozen=True)
class Parameter:
    """A number that tunes a learner, from `least` to `most`. `name` is its key in the tuning.

    `meaning` describes it in error messages, and four meanings also change what it does. The
    options `rate`, `exploration` and `batch` of `simulate` set the parameter that means "learning
    rate", "exploration rate" and "batch size", whatever its name. For "switch", see `switch`.
    """

    name: str
    meaning: str
    least: float
    most: float
    whole: bool = False

    def checked(self, value: object) -> float:
        if isinstance(value, Real) and value <= self.most and not value < self.least:
            if not self.whole:
                return float(value)
            if value % 1 == 0:
                return index(round(value))
        kind = "a whole number " if self.whole else ""
        what = self.meaning if self.name in self.meaning.split() else f"{self.meaning} {self.name}"
        raise FbtoolError(
            f"the {what} is {kind}from {self.least:g} to {self.most:g}, not {shown(str(value))}"
        )


RATE = Parameter("eta", "learning rate", 1e-18, 1e6)
ACTION = Parameter("action", "action", 0, math.inf, whole=True)
"""Given by its label, and kept as its position."""
SPLIT = Parameter("split", "share of the variance", 1e-3, 1 - 1e-3)
FAINT = Parameter("faint", "greatest probability of a self-loop that counts as absent", 0, 1)
BATCH = Parameter("tau", "batch size", 1, MAX_HORIZON, whole=True)


def exploration_rate(name: str, least: float = 1e-18) -> Parameter:
    return Parameter(name, "exploration rate", least, 1)


def switch(name: str) -> Parameter:
    """0 or 1. At 1 it picks a variant of the method, whose theorem's key ends in its name."""
    return Parameter(name, "switch", 0, 1, whole=True)
