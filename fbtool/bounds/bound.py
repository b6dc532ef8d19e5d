"""One theorem, evaluated for one graph and one game."""

import decimal
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import sympy

from fbtool.bounds import symbols
from fbtool.bounds.notation import to_unicode
from fbtool.bounds.setting import Column, Setting
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import Side, T
from fbtool.bounds.theorem import Theorem, Values, evaluated
from fbtool.bounds.tuning import Tuning, tuning_at
from fbtool.sentences import joined, say
from fbtool.structure.survey import Structure
from fbtool.text import amount


@dataclass(frozen=True, eq=False)
class Bound:
    """A bound on minimax policy regret against one column's adversary."""

    theorem: Theorem
    column: Column
    structure: Structure = field(repr=False)
    setting: Setting

    @property
    def side(self) -> Side:
        return self.theorem.side

    @property
    def source(self) -> Source:
        return self.theorem.source

    @property
    def inherited(self) -> bool:
        """Whether it was proved for another adversary, and carries over to this one."""
        return self.theorem.adversary != self.column.adversary

    @property
    def loss_range(self) -> int:
        """The bound is for losses in [0, this]. Only lower bounds with memory have 2."""
        if not self.column.has_memory:
            return 1
        return 2 if self.theorem.adversary == "switching" else self.theorem.loss_range

    @cached_property
    def inputs(self) -> Values:
        """The value of every symbol that `expression` may hold, the best τ among them."""
        setting = self.setting.for_unit_losses()
        values = symbols.input_values(self.structure, self.column, setting, self.side)
        return self.theorem.tuned(values, self.structure)

    @property
    def applies(self) -> bool:
        return self.theorem.holds_at(self.inputs)

    @cached_property
    def value(self) -> float | None:
        """In the user's units, so `expression` times the width of their range.

        None if the bound has no constant, or its condition fails.
        """
        return self._value_at(self.inputs)

    @cached_property
    def likely_value(self) -> float | None:
        """A bound on regret in hindsight in 19 runs of 20, even if losses react; None if none."""
        if self.value is None or self.theorem.likely_excess is None:
            return None
        values = self.inputs | self.theorem.parameters_at(self.inputs)
        return self.value + self.setting.units.width * evaluated(self.theorem.likely_excess, values)

    @property
    def certificate(self) -> dict[str, object] | None:
        """For a computed lower bound, the plain data that `check_certificate` takes."""
        return None

    def value_after(self, horizon: int) -> float | None:
        """`value` for another T."""
        return self._value_at(self.theorem.tuned({**self.inputs, T: horizon}, self.structure))

    @property
    def comparable_value(self) -> float | None:
        """`value` for losses in [0, 1], the scale on which a column's bounds are compared."""
        return None if self.value is None else self.value / self.loss_range

    @property
    def formula(self) -> sympy.Expr:
        """The bound in terms of the inputs and of `theorem.definitions`."""
        return self.theorem.formula

    @property
    def expression(self) -> sympy.Expr:
        """The bound in terms of `inputs` alone."""
        return self.theorem.expression

    @property
    def vacuous(self) -> bool:
        """Whether it says less than that regret lies between 0 and T."""
        return self.value is not None and not self._is_informative(self.value, self.inputs[T])

    @cached_property
    def informative_from(self) -> int | None:
        """If T is too short for the bound to apply or to say anything, the first T that is not."""
        too_short = not self.applies and self.theorem.holds_at({**self.inputs, T: math.inf})
        if not (self.vacuous or (too_short and self.theorem.has_constant)):
            return None

        def informative(horizon: int) -> bool:
            value = self.value_after(horizon)
            return value is not None and self._is_informative(value, horizon)

        return first_horizon(informative, self.setting.horizon)

    @cached_property
    def tuning(self) -> Tuning | None:
        return self.tuning_with(None) if self.theorem.learner and self.applies else None

    def tuning_with(self, batch: float | None) -> Tuning:
        """The theorem's tuning, even where it does not apply; with `batch`, for that τ."""
        values = self.inputs if batch is None else {**self.inputs, symbols.tau: batch}
        values = self.theorem.with_best_choice(values, self.structure)
        return tuning_at(self.theorem, self.structure, values)

    @property
    def condition(self) -> str:
        """What must hold beyond the graph's class, in words; empty if nothing."""
        fixed_cost = self.column != Column.SWITCHING
        parts: list[str] = [
            to_unicode(condition)
            for condition in self.theorem.conditions
            if not (fixed_cost and symbols.c in condition.free_symbols)
        ]
        if fixed_cost and symbols.c in self.theorem.expression.free_symbols:
            parts.append(say("taken at $c = {}$", self.inputs[symbols.c]))
        if self.theorem.feedback:
            parts.append(f"{self.theorem.feedback} feedback")
        if self.loss_range != 1:
            parts.append(f"losses in [0, {self.loss_range}]")
        return joined(", ", parts)

    @property
    def status(self) -> str:
        """The value in words: a number rounded so that it stays true, or why there is none."""
        if not self.applies:
            return "does not apply"
        if self.value is None:
            return "no constant"
        if self.informative_from:
            return say(
                "vacuous below $T = {}$", amount(self.informative_from, decimal.ROUND_CEILING)
            )
        return self.rounded(self.value)

    def rounded(self, value: float) -> str:
        return amount(value, decimal.ROUND_CEILING if self.side == "upper" else decimal.ROUND_FLOOR)

    def _value_at(self, values: Values) -> float | None:
        if not (self.theorem.has_constant and self.theorem.holds_at(values)):
            return None
        return self.theorem.value_at(values) * self.setting.units.width

    def _is_informative(self, value: float, horizon: float) -> bool:
        return value <= horizon * self.setting.units.width if self.side == "upper" else value >= 0


def first_horizon(reached: Callable[[int], bool], start: int, within: float = 0.0) -> int:
    """The horizon after `start` from which `reached` holds, `within` a share of its size."""
    low = high = start
    while not reached(high):
        low, high = high, high * 8
    while high - low > max(1, within * low):
        middle = (low + high) // 2
        low, high = (low, middle) if reached(middle) else (middle, high)
    return high
