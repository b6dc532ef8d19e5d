"""Every bound that speaks of one graph, by adversary, and the best of each kind."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from fbtool.bounds.bound import Bound, first_horizon
from fbtool.bounds.computed.theorems import computed_bounds
from fbtool.bounds.lower import LOWER_BOUNDS
from fbtool.bounds.setting import Column, Setting
from fbtool.bounds.sources import Standing
from fbtool.bounds.symbols import Side
from fbtool.bounds.theorem import Theorem
from fbtool.bounds.upper import UNLISTED, UPPER_BOUNDS, guarded
from fbtool.bounds.upper.late import with_late_feedback
from fbtool.display import Displayable
from fbtool.limits import MAX_HORIZON
from fbtool.structure.caching import cached_while_alive
from fbtool.structure.survey import Structure

_HARDNESS = {"oblivious": 0, "switching": 1, "memory": 2}


@dataclass(frozen=True, eq=False)
class BoundTable(Displayable):
    """Iterate over it for the `Bound`s, column by column, upper bounds first.

    A column lists its own bounds, and a bound proved for another adversary where that is better.
    """

    structure: Structure = field(repr=False)
    setting: Setting

    def __iter__(self) -> Iterator[Bound]:
        for column in Column:
            yield from self.select(column, "upper")
            yield from self.select(column, "lower")

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def select(self, column: Column | str, side: Side) -> list[Bound]:
        """One side of one column. Each is worked out when it is first asked for."""
        return list(self._listed(Column(column), side))

    def best(self, column: Column | str, side: Side, published: bool = False) -> Bound | None:
        """The tightest bound with a value; with memory, of those proved for one-step feedback.

        With `published`, only peer-reviewed results count.
        """
        return _best(self.select(column, side), published)

    def is_best(self, bound: Bound) -> bool:
        return self.best(bound.column, bound.side) is bound

    def recommended(self, column: Column | str) -> Bound | None:
        """The bound of the learner to use.

        Against oblivious losses that is the guarded learner, which does best on real data. Against
        the others it is the learner with the least guarantee, with the guard if it can have one.

        If T is too short for all of them, it does not apply. None if no learner can learn here.
        """
        return _recommended(self.select(column, "upper"))

    @cached_property
    def reacting(self) -> Bound | None:
        """The least guarantee that holds even if losses react to the learner's past choices.

        It is on regret against the best action in hindsight, on the losses as they occurred. That
        is not policy regret, so it belongs to no column. None if no learner can learn here.
        """
        bounds = (
            Bound(theorem, Column.OBLIVIOUS, self.structure, self.setting)
            for theorem in (*UPPER_BOUNDS, *UNLISTED)
            if theorem.likely_excess is not None and theorem.speaks_of(self.structure)
        )
        return min(bounds, key=_rank, default=None)

    def in_the_long_run(self, column: Column | str) -> tuple[Bound, int] | None:
        """A bound with a better rate than the recommended one, and about the T where it wins."""
        now = self.recommended(column)
        if now is None or now.value is None:
            return None
        uppers = _with_learner(self.select(column, "upper"))
        faster = [bound for bound in uppers if bound.theorem.exponent < now.theorem.exponent]

        def overtaken(horizon: int) -> bool:
            return _least_after(uppers, horizon) in faster

        if not faster or not overtaken(MAX_HORIZON):
            return None
        horizon = first_horizon(overtaken, self.setting.horizon, within=0.01)
        return _least_after(faster, horizon), horizon

    @cached_while_alive
    def _listed(self, column: Column, side: Side) -> list[Bound]:
        bounds = [
            Bound(theorem, column, self.structure, self.setting)
            for theorem in {"upper": UPPER_BOUNDS, "lower": LOWER_BOUNDS}[side]
            if _carries_over(theorem, column) and theorem.speaks_of(self.structure)
            # If switching is free, batches only worsen a bound, and they are slow to tune.
            if not (column == Column.OBLIVIOUS and theorem.key.startswith("batched-"))
        ]
        if side == "lower":
            bounds += computed_bounds(self.structure, column, self.setting)
        bounds = [bound for bound in bounds if bound.theorem.always_listed or bound.applies]
        own = [bound for bound in bounds if not bound.inherited]
        if to_guard := _best([bound for bound in own if bound.theorem.learner in guarded.LEARNERS]):
            bounds.append(_with_guard(to_guard))
        bounds.sort(key=lambda bound: bound.inherited)
        chosen = (_best(bounds), _best(bounds, published=True), _recommended(bounds))
        return [bound for bound in bounds if not bound.inherited or bound in chosen]


def learner_bound(
    learner: str,
    structure: Structure,
    column: Column,
    setting: Setting,
    feedback: str,
    key: str | None = None,
    delay: int = 0,
) -> tuple[Bound | None, bool]:
    """The bound that tunes a learner, and whether it is a guarantee in this game.

    That is the least of those which cover the learner here, or the one named `key`. If none
    covers it, it is the nearest; if the learner has no theorem, None. `delay` is how many
    decisions late the feedback may be.
    """
    if plain := guarded.UNGUARDED.get(learner):
        key = key and key.replace("guarded", "centred")
        bound, is_guarantee = learner_bound(plain, structure, column, setting, feedback, key, delay)
        return bound and _with_guard(bound), is_guarantee
    bounds = [
        Bound(with_late_feedback(theorem, delay), column, structure, setting)
        for theorem in (*UPPER_BOUNDS, *UNLISTED)
        if theorem.learner == learner and key in (None, theorem.key.removesuffix("-scaled"))
    ]
    if not bounds:
        return None, False

    def shortfalls(bound: Bound) -> tuple[bool, ...]:
        """The ways in which its theorem is for another game, the gravest first."""
        theorem = bound.theorem
        return (
            not theorem.covers(structure),
            not _carries_over(theorem, column),
            not theorem.allows_edges_of(structure.graph),
            theorem.feedback not in (None, feedback),
            bool(delay and not theorem.late_spread),
        )

    nearest = min(bounds, key=shortfalls)
    if not nearest.theorem.covers(structure):  # Its formula may have no value on this graph.
        return nearest, False
    best = min((one for one in bounds if shortfalls(one) == shortfalls(nearest)), key=_rank)
    return best, not any(shortfalls(best)) and best.value is not None


def _carries_over(theorem: Theorem, column: Column) -> bool:
    """Upper bounds hold against easier adversaries too, and lower bounds against harder ones."""
    if theorem.learner and theorem.adversary == "memory":
        return column.has_memory  # Without memory the same learners have tighter theorems.
    harder_by = _HARDNESS[column.adversary] - _HARDNESS[theorem.adversary]
    return harder_by <= 0 if theorem.side == "upper" else harder_by >= 0


def _one_step(bounds: list[Bound]) -> list[Bound]:
    return [bound for bound in bounds if bound.theorem.feedback != "counterfactual"]


def _with_learner(bounds: list[Bound]) -> list[Bound]:
    return [bound for bound in _one_step(bounds) if bound.theorem.learner]


def _rank(bound: Bound) -> tuple[float, bool]:
    """Tighter first. Of two that differ by rounding alone, the column's own."""
    if bound.comparable_value is None:
        return math.inf, bound.inherited
    value = float(f"{bound.comparable_value:.12g}")
    return value if bound.side == "upper" else -value, bound.inherited


def _best(bounds: list[Bound], published: bool = False) -> Bound | None:
    if published:
        bounds = [bound for bound in bounds if bound.source.standing == Standing.PUBLISHED]
    valued = (bound for bound in _one_step(bounds) if bound.value is not None)
    return min(valued, key=_rank, default=None)


def _recommended(bounds: list[Bound]) -> Bound | None:
    least = min(_with_learner(bounds), key=_rank, default=None)
    if least and (least.column == Column.OBLIVIOUS or least.theorem.learner in guarded.LEARNERS):
        return next((one for one in bounds if one.theorem.learner in guarded.UNGUARDED), least)
    return least


def _with_guard(bound: Bound) -> Bound:
    return replace(bound, theorem=guarded.with_guard(bound.theorem))


def _least_after(bounds: list[Bound], horizon: int) -> Bound:
    return min(bounds, key=lambda bound: bound.value_after(horizon) or math.inf)
