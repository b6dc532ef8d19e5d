"""A theorem as data, and how to turn its sympy expressions into numbers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal

import sympy
from sympy import Expr, Symbol

from fbtool.bounds.setting import Adversary
from fbtool.bounds.sources import FBTOOL, Source
from fbtool.bounds.symbols import INPUTS, Side, T, c, tau
from fbtool.graph import FeedbackGraph
from fbtool.structure.survey import Structure

Values = dict[Symbol, float]
Exploration = Literal["all", "delta", "delta_star", "gamma", "revealing_action", "split", "rates"]

_NEARBY = 8

RUNS = 20
"""A bound for single runs holds in all but one of so many."""
with sympy.evaluate(False):
    LUCK_OF_THE_DRAWS = sympy.sqrt(T * sympy.log(RUNS) / 2)
    """What the learner's own draws add to such a bound, by Hoeffding's inequality."""


@dataclass(frozen=True, eq=False)
class Theorem:
    """One bound on expected policy regret. Expressions are kept unevaluated, as printed."""

    key: str
    adversary: Adversary
    covers: Callable[[Structure], bool] = field(repr=False)
    """Whether the theorem is for a graph's class. `speaks_of` also asks about its probabilities."""
    formula: Expr
    exponent: Fraction
    source: Source
    definitions: Mapping[Symbol, Expr] = field(default_factory=dict)
    """The learner's parameters, each in terms of the inputs and of earlier ones."""
    conditions: tuple[sympy.Rel, ...] = ()
    least_batch: Expr | None = None
    """If set, the bound is the least value of `formula` over whole τ from here to T."""
    side: Side = "upper"
    has_constant: bool = True
    learner: str | None = None
    exploration: Exploration | None = None
    feedback: Literal["one-step", "counterfactual"] | None = None
    """The only feedback under which the bound is proved; None if either will do."""
    loss_range: int = 1
    """With memory: the bound is for losses in [0, `loss_range`]."""
    remark: str = ""
    always_listed: bool = True
    """False for a variant that is of interest only where it applies."""
    late_spread: int | None = None
    """The w of `upper.late`, if the bound has a form for late feedback."""
    likely_excess: Expr | None = None
    """Set only if the bound also holds, for regret in hindsight, when losses react to past choices.

    Regret then exceeds the bound by more than this in at most one of `RUNS` runs.
    """
    edges: Literal["sure", "sure self-loops", "uncertain", "any"] = "sure"
    """The graphs that an upper bound is proved for. It must say so if it allows uncertain edges."""
    choices: Callable[[Structure, Values], Iterable[Values]] | None = field(
        default=None, repr=False
    )
    """Given the other inputs and τ, values of `symbols.CHOSEN`, for each of which it holds."""

    def speaks_of(self, structure: Structure) -> bool:
        return self.allows_edges_of(structure.graph) and self.covers(structure)

    def allows_edges_of(self, graph: FeedbackGraph) -> bool:
        if self.side == "lower":  # Uncertain edges only make learning harder.
            return True
        if graph.is_sure:
            return self.edges != "uncertain"
        if self.edges == "sure self-loops":
            return bool((graph.loop_probabilities[graph.looped] == 1).all())
        return self.edges != "sure"

    @cached_property
    def expression(self) -> Expr:
        """`formula` with the definitions written out, in the inputs alone."""
        expression = self.formula
        with sympy.evaluate(False):
            for symbol, definition in reversed(list(self.definitions.items())):
                expression = expression.xreplace({symbol: definition})
        return expression

    def holds_at(self, values: Values) -> bool:
        return not self.conditions or all(_compiled(self.conditions, INPUTS)(*values.values()))

    def value_at(self, values: Values) -> float:
        return float(self._numbers(*values.values())[0])

    def parameters_at(self, values: Values) -> Values:
        return dict(zip(self.definitions, self._numbers(*values.values())[1:], strict=True))

    def with_best_choice(self, values: Values, structure: Structure) -> Values:
        """`values` with the one of its `choices` that minimises the bound."""
        if self.choices is None:
            return values
        return min((values | one for one in self.choices(structure, values)), key=self.value_at)

    def tuned(self, values: Values, structure: Structure) -> Values:
        """`values` with the τ and the choice that minimise the bound, if it holds and has any."""
        if not self.holds_at(values):
            return values
        if self.least_batch is None:
            return self.with_best_choice(values, structure)

        def batched(size: int) -> Values:
            return self.with_best_choice({**values, tau: size}, structure)

        least = int(evaluated(self.least_batch, values))
        most = max(least, int(values[T]))
        return batched(_least(lambda size: self.value_at(batched(size)), least, most))

    @cached_property
    def _numbers(self) -> Callable[..., list[float]]:
        return _compiled((self.formula, *self.definitions), INPUTS, tuple(self.definitions.items()))


def evaluated(expression: Expr, values: Values) -> float:
    return float(_compiled((expression,), tuple(values))(*values.values())[0])


@lru_cache(maxsize=256)
def _compiled(
    outputs: tuple[Expr, ...],
    inputs: tuple[Symbol, ...],
    definitions: tuple[tuple[Symbol, Expr], ...] = (),
) -> Callable[..., list[float]]:
    """A Python function of the inputs, which works out the definitions and then the outputs."""
    from sympy.printing.pycode import PythonCodePrinter

    printer = PythonCodePrinter({"order": "none", "fully_qualified_modules": False})
    function: Callable[..., list[float]] = sympy.lambdify(
        inputs, [*outputs], "math", printer, cse=lambda same: (definitions, same), docstring_limit=0
    )
    return function


def is_learnable(found: Structure) -> bool:
    return found.graph_class.is_learnable


def is_looped(found: Structure) -> bool:
    """Whether the graph is learnable and every node has a self-loop."""
    return is_learnable(found) and found.graph.self_loop_count == found.graph.node_count


def has_loopless(found: Structure) -> bool:
    return is_learnable(found) and not is_looped(found)


def for_other_costs(theorems: Iterable[Theorem]) -> Iterator[Theorem]:
    """Each bound that is stated for c = 1, times c, for the costs that it does not cover."""
    for theorem in theorems:
        if any(c in condition.free_symbols for condition in theorem.conditions):
            others = [part for part in theorem.conditions if c not in part.free_symbols]
            yield replace(
                theorem,
                key=f"{theorem.key}-scaled",
                formula=c * theorem.formula,
                conditions=(*others, c > 1 if theorem.side == "upper" else c < 1),
                source=Source(FBTOOL, f"scaled from {theorem.source}"),
                always_listed=False,
            )


def _least(cost: Callable[[int], float], least: int, horizon: int) -> int:
    """The batch size of least cost: the best octave, then a ternary search."""
    octaves = [min(least << step, horizon) for step in range((horizon // least).bit_length() + 1)]
    best = min(octaves, key=cost)
    low, high = max(least, best // 2), min(horizon, best * 2)
    while high - low > 2:
        third = (high - low) // 3
        if cost(low + third) <= cost(high - third):
            high -= third
        else:
            low += third
    # Where a short last batch counts as a whole one, the cost has teeth, lowest at even splits.
    counts = range(max(horizon // high - _NEARBY, 1), horizon // low + _NEARBY + 1)
    even = [] if counts[4 * _NEARBY :] else [-(-horizon // count) for count in counts]
    return min((*range(low, high + 1), *(size for size in even if size >= least), best), key=cost)
