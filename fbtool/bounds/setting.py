"""The game that bounds are evaluated for: the adversary, the horizon, the memory and the cost."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import Any, Literal, cast

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.limits import MAX_HORIZON, MAX_MEMORY, MAX_SWITCHING_COST, whole_number
from fbtool.text import shown
from fbtool.units import Units

Adversary = Literal["oblivious", "switching", "memory"]
"""What a theorem is proved against. One with memory serves both of the columns that have it."""


class Column(StrEnum):
    """The adversaries of Table 1, from the easiest to the hardest."""

    OBLIVIOUS = "oblivious"
    SWITCHING = "switching"
    MEMORY_1 = "memory-1"
    BOUNDED_MEMORY = "bounded-memory"

    @property
    def has_memory(self) -> bool:
        return self in (Column.MEMORY_1, Column.BOUNDED_MEMORY)

    @property
    def adversary(self) -> Adversary:
        return "memory" if self.has_memory else cast(Adversary, self.value)

    @property
    def words(self) -> str:
        return "switching cost" if self == Column.SWITCHING else self.replace("-", " ")

    @classmethod
    def _missing_(cls, value: object) -> None:
        raise FbtoolError(f"the adversary is one of {', '.join(cls)}, not {value!r}")


@dataclass(frozen=True)
class Setting:
    """T, m, c and the user's units. The memory-1 column has m = 1 whatever `memory` is.

    The switching cost and the values of bounds are in the units of `value_range`.
    """

    horizon: int = 10**6
    memory: int = 2
    switching_cost: float = 1.0
    rewards: bool = False
    value_range: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        units = Units.of(self.value_range, bool(self.rewards))
        object.__setattr__(self, "rewards", units.rewards)
        object.__setattr__(self, "value_range", (units.low, units.high))
        horizon = whole_number(self.horizon, "the horizon T", 1, MAX_HORIZON)
        object.__setattr__(self, "horizon", horizon)
        object.__setattr__(self, "memory", whole_number(self.memory, "the memory m", 1, MAX_MEMORY))
        cost = self.switching_cost
        is_number = isinstance(cost, int | float | np.integer | np.floating)
        if not (is_number and 0 < cost <= MAX_SWITCHING_COST):
            raise FbtoolError(
                f"the switching cost c is above 0 and at most {MAX_SWITCHING_COST:,}, not {cost}"
            )
        if isinstance(cost, np.generic):  # A float32 would make every bound a float32.
            object.__setattr__(self, "switching_cost", cost.item())

    @property
    def units(self) -> Units:
        return Units(*self.value_range, self.rewards)

    @property
    def worst_regret(self) -> float:
        """That of losing the whole range in every round."""
        return self.horizon * self.units.width

    def for_unit_losses(self) -> "Setting":
        """The same game with its losses scaled to [0, 1], as theorems and learners have them."""
        if self.units == Units():
            return self
        cost = self.switching_cost / self.units.width
        if cost > MAX_SWITCHING_COST:
            raise FbtoolError(
                f"the switching cost is at most {MAX_SWITCHING_COST:,} times the range"
            )
        return Setting(self.horizon, self.memory, cost)

    def changed(self, **values: Any) -> "Setting":
        """This setting with other values for some fields. None keeps the present value."""
        return replace(self, **{name: new for name, new in values.items() if new is not None})

    def memory_in(self, column: Column) -> int:
        return self.memory if column == Column.BOUNDED_MEMORY else 1


COLUMNS_USING = {
    "memory": (Column.BOUNDED_MEMORY,),
    "switching_cost": (Column.SWITCHING,),
    "feedback": (Column.MEMORY_1, Column.BOUNDED_MEMORY),
}
"""The adversaries against which each option of a game plays a part."""


def require_effect(
    columns: Collection[Column], own_adversary: bool = False, **given: object
) -> None:
    """Refuse an option that plays no part against any of these adversaries.

    Ignoring it would give the answer for another game than the user meant. None stands for an
    option that was not given. A user's own adversary fixes its memory and its costs itself.

    >>> require_effect([Column.MEMORY_1], memory=50, switching_cost=None)
    Traceback (most recent call last):
    fbtool.errors.FbtoolError: `memory` changes nothing without adversary='bounded-memory'
    """
    for name, value in given.items():
        users = COLUMNS_USING[name]
        is_used = any(one in columns for one in users) and (name == "feedback" or not own_adversary)
        is_implied = name == "memory" and value == 1 and Column.MEMORY_1 in columns
        if not (value is None or is_used or is_implied):
            *others, last = (Argument("adversary", one.value) for one in users)
            choices = [part for other in others for part in (other, " or ")]
            raise FbtoolError(Argument(name), " changes nothing without ", *choices, last)


def parse_count(text: str) -> int:
    """A whole number as people type it.

    >>> [parse_count(text) for text in ("1e6", "1_000_000", "1,000,000", "10^6", "2**10")]
    [1000000, 1000000, 1000000, 1000000, 1024]
    """
    plain = text.strip()
    if re.fullmatch(r"\d{1,3}(,\d{3})+", plain):
        plain = plain.replace(",", "")
    if power := re.fullmatch(r"(\d{1,9})(?:\^|\*\*)(\d{1,2})", plain):
        return int(int(power[1]) ** int(power[2]))
    # "1.000" is a thousand in much of the world, so a point needs an exponent beside it.
    if re.fullmatch(r"-?(\d[\d_]{0,40}|\d{1,20}(\.\d{0,20})?[eE]\+?\d{1,2})", plain):
        value = Fraction(Decimal(plain))
        if value.denominator == 1:
            return int(value)
    raise FbtoolError(f"{shown(text)} is not a whole number such as 5000 or 1e6")
