"""Every bound that speaks of one graph, by adversary, and the best of each kind."""

import math
from collections.abc import Callable, Iterator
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
from fbtool.display import Displayable
from fbtool.limits import MAX_HORIZON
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
        return iter(self._bounds)

    def __len__(self) -> int:
        return len(self._bounds)

    def __getitem__(self, place: int) -> Bound:
        return self._bounds[place]

    def select(self, column: Column | str, side: Side) -> list[Bound]:
        """One side of one column. Each is worked out when it is first asked for."""
        part = Column(column), side
        if part not in self._parts:
            self._parts[part] = self._listed(*part)
        return list(self._parts[part])

    def best(self, column: Column | str, side: Side, published: bool = False) -> Bound | None:
        """The tightest bound with a value; with memory, of those proved for one-step feedback.

        With `published`, only peer-reviewed results count.
        """
        return _best(self.select(column, side), published)

    def is_best(self, bound: Bound) -> bool:
        return self.best(bound.column, bound.side) is bound

    def recommended(self, column: Column | str) -> Bound | None:
        """The bound of the learner to use.

        That is the guarded learner, which does best on real data. Against a switching cost or
        memory its guarantee can be over 1.25 times the least, or 1.5 times if T is below 10⁴. The
        learner with the least guarantee is then recommended.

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
        others = [bound for bound in uppers if bound not in faster]

        def overtaken(horizon: int) -> bool:
            ours, theirs = (_least_after(bounds, horizon) for bounds in (others, faster))
            return _value_after(theirs, horizon) < _value_after(ours, horizon)

        if not faster or not overtaken(MAX_HORIZON):
            return None
        horizon = first_horizon(overtaken, self.setting.horizon, within=0.01)
        return _least_after(faster, horizon), horizon

    @cached_property
    def _parts(self) -> dict[tuple[Column, Side], list[Bound]]:
        return {}

    @cached_property
    def _bounds(self) -> tuple[Bound, ...]:
        sides: tuple[Side, ...] = ("upper", "lower")
        return tuple(
            one for column in Column for side in sides for one in self.select(column, side)
        )

    def _listed(self, column: Column, side: Side) -> list[Bound]:
        bounds = [
            Bound(theorem, column, self.structure, self.setting)
            for theorem in {"upper": UPPER_BOUNDS, "lower": LOWER_BOUNDS}[side]
            if theorem.speaks_of(self.structure) and _carries_over(theorem, column)
        ]
        if side == "lower":
            bounds += computed_bounds(self.structure, column, self.setting)
        bounds = [bound for bound in bounds if bound.theorem.always_listed or bound.applies]
        bounds += _with_guard(bounds)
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
    bounds = [
        Bound(_delayed(theorem, delay), column, structure, setting)
        for theorem in (*UPPER_BOUNDS, *UNLISTED)
        if theorem.learner == learner and key in (None, theorem.key.removesuffix("-scaled"))
    ]
    conditions: tuple[Callable[[Bound], bool], ...] = (
        lambda bound: _carries_over(bound.theorem, column),
        lambda bound: bound.theorem.allows_edges_of(structure.graph),
        lambda bound: bound.theorem.feedback in (None, feedback),
        lambda bound: not delay or bound.theorem.when_late is not None,
        lambda bound: bound.value is not None,
    )
    covering = [bound for bound in bounds if bound.theorem.covers(structure)]
    if not covering:
        fitting = (bound for bound in bounds if conditions[0](bound))
        return next(fitting, bounds[0] if bounds else None), False
    is_guarantee = True
    for condition in conditions:
        meeting = list(filter(condition, covering))
        covering, is_guarantee = meeting or covering, is_guarantee and bool(meeting)
    return min(covering, key=_rank), is_guarantee


def _delayed(theorem: Theorem, delay: int) -> Theorem:
    return theorem.when_late(theorem, delay) if delay and theorem.when_late else theorem


def _carries_over(theorem: Theorem, column: Column) -> bool:
    """Upper bounds hold against easier adversaries too, and lower bounds against harder ones."""
    if theorem.learner and theorem.adversary == "memory":
        return column.has_memory  # Without memory the same learners have tighter theorems.
    harder_by = _HARDNESS["memory" if column.has_memory else column] - _HARDNESS[theorem.adversary]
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
    candidates = sorted(_with_learner(bounds), key=_rank)
    for bound in candidates:
        if bound.theorem.learner in guarded.LEARNERS.values() and bound.value is not None:
            price = (1.25 if bound.setting.horizon >= 10**4 else 1.5) * (1 + 1e-9)
            is_near = bound.value <= price * (candidates[0].value or math.inf)
            if is_near or bound.column == Column.OBLIVIOUS:
                return bound
    return candidates[0] if candidates else None


def _with_guard(bounds: list[Bound]) -> list[Bound]:
    """The guarded form of the column's best bound that has one. The others are not listed."""
    own = [
        bound
        for bound in _one_step(bounds)
        if bound.theorem.learner in guarded.LEARNERS and not bound.inherited
    ]
    best = _best(own)
    return [replace(best, theorem=guarded.with_guard(best.theorem))] if best else []


def _value_after(bound: Bound, horizon: int) -> float:
    return bound.value_after(horizon) or math.inf


def _least_after(bounds: list[Bound], horizon: int) -> Bound:
    return min(bounds, key=lambda bound: _value_after(bound, horizon))
