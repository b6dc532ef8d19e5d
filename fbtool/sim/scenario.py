"""A game with its losses: what `simulate` makes of its game options, at each point of a sweep."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fbtool.analysis import DEFAULT_TIME_LIMIT, Analysis
from fbtool.bounds.difficulty import difficulty
from fbtool.bounds.noise import Noise
from fbtool.bounds.setting import COLUMNS_USING, Column, require_effect
from fbtool.budget import Budget
from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.means import read_means
from fbtool.learners.game import Game
from fbtool.learners.plugins import PlugIn
from fbtool.learners.problem import Problem, checked_delay, for_unit_losses, problem_for
from fbtool.sim.environments.hard_losses import (
    DEFAULT_LOSSES,
    checked_gap,
    gap_candidates,
    instance_from,
)
from fbtool.sim.environments.instances import (
    Bernoulli,
    Gap,
    Instance,
    LossTable,
    RandomWalk,
    Tailored,
    steady_means,
)
from fbtool.sim.environments.noisy import Gaussian
from fbtool.sim.environments.reacting import Reacting
from fbtool.sim.environments.resampling import Resampled
from fbtool.sim.environments.sharing import can_share
from fbtool.sim.execution.provenance import digest
from fbtool.sim.options import GameOptions
from fbtool.sim.results import Value
from fbtool.sparse import Floats
from fbtool.units import Units

_ABOUT_LOSSES = ("losses", "means", "noise", "candidates", "resample", "rewards", "value_range")
_MOST_WORLDS = 100


@dataclass(frozen=True, eq=False)
class Scenario:
    """`problem` is in the learners' units, where a loss is from 0 to 1."""

    problem: Problem
    losses: Instance | PlugIn
    units: Units

    @property
    def horizon(self) -> int:
        return self.problem.analysis.setting.horizon

    @cached_property
    def game(self) -> Game:
        return self.problem.game(self.horizon)

    @cached_property
    def has_shared_draws(self) -> bool:
        """Whether run r of every learner meets the same losses."""
        if isinstance(self.losses, PlugIn | Tailored | Reacting):
            return False
        rounds = self.game.loss_rounds
        return can_share(self.losses.start(self.game.actions, rounds, 0), rounds)

    @property
    def costs_every_round(self) -> bool:
        """Whether these losses take a step a round, even while the learner holds its action."""
        if not self.game.graph.is_sure:  # The edges are drawn anew in each round.
            return True
        if isinstance(self.losses, Gaussian):
            return self.losses.deviation > 0
        return isinstance(self.losses, PlugIn | RandomWalk | LossTable)

    def stationary_means(self) -> list[Floats]:
        """The mean losses of each world a run may meet, if rounds are independent and alike."""
        worlds = self.losses.period if isinstance(self.losses, Gap) else 1
        turns = range(worlds if worlds <= _MOST_WORLDS else 0)
        found = (steady_means(self.losses, self.game.actions, turn) for turn in turns)
        return [means for means in found if means is not None]

    @cached_property
    def least_means(self) -> Floats:
        """The best action's mean in even and in odd turns; empty if pseudo-regret is undefined."""
        found = (steady_means(self.losses, self.game.actions, turn) for turn in (0, 1))
        return np.array([one.min() for one in found if one is not None and not self.game.memory])

    @cached_property
    def instance_constant(self) -> float | None:
        """c* for the user's own means and noise, where nothing is charged for switching."""
        losses, is_plain = self.losses, self.problem.column == Column.OBLIVIOUS
        if not (is_plain and isinstance(losses, Bernoulli | Gaussian)):
            return None
        return _constant(self.problem.analysis.graph, losses, self.units.width)

    @property
    def name(self) -> str:
        return self.losses.name if isinstance(self.losses, PlugIn) else str(self.losses)

    def identity(self) -> dict[str, Any]:
        """Settings that differ wherever the losses do."""
        losses, units = self.losses, self.units
        ends = [units.low, units.high]
        if isinstance(losses, PlugIn):
            return {}
        if isinstance(losses, LossTable):
            arrays: tuple[Any, ...] = (losses.losses,)
        elif isinstance(losses, Resampled):
            arrays = (losses.distinct, losses.kinds)
        elif isinstance(losses, Bernoulli):
            arrays = (losses.means,)
        elif isinstance(losses, Gaussian):
            arrays = (losses.centres, losses.deviation)
        else:
            gap = getattr(losses, "gap", None)
            own = {"losses": self.name, "gap": gap, "candidates": losses.candidates.tolist()}
            return own if units == Units() else own | {"range": ends}
        return {"losses": f"{self.name} {digest(*arrays)}", "range": ends, "rewards": units.rewards}


@lru_cache(maxsize=1)  # The points of a sweep often share all three.
def _constant(graph: FeedbackGraph, losses: Bernoulli | Gaussian, width: float) -> float | None:
    if isinstance(losses, Gaussian):
        centres, noise = losses.centres, Noise(losses.deviation)
    else:
        centres, noise = losses.means, Noise()
    return difficulty(graph, centres, noise, width, Budget(DEFAULT_TIME_LIMIT)).constant


def scenarios(
    analysis: Analysis,
    options: GameOptions,
    points: Sequence[Mapping[str, Value]],
    announce: Callable[[str], None],
) -> list[Scenario]:
    """The game at each point, which may set T, gap, memory, switching-cost and delay.

    `analysis` gives what neither a point nor the options do, and is in the user's units.
    """
    analysis = analysis.in_units(options.get("value_range"), options.get("rewards"))
    units = analysis.setting.units
    against = options.get("adversary", Column.OBLIVIOUS.value), options.get("feedback")
    first = problem_for(analysis, *against)
    candidates = options.get("candidates")
    nodes = None if candidates is None else analysis.graph.indices(candidates)
    given = options.get("losses")

    def built_in(horizon: int) -> Instance:
        if first.reacts:
            return Reacting(gap_candidates(analysis.structure))
        name = DEFAULT_LOSSES if given is None else given
        return instance_from(name, analysis.structure, horizon, nodes, announce, units)

    losses = _losses(first, options, units, lambda: built_in(analysis.setting.horizon))
    _require_effect(points[0], options, first, losses)
    found = []
    for point in points:
        setting: list[Any] = [point.get(name) for name in ("T", "memory", "switching-cost")]
        there, own = analysis.at(*setting), losses
        if isinstance(losses, LossTable):
            there = _within(there, losses, "T" in point or options.get("horizon") is not None)
        if "gap" in point and isinstance(losses, Gap):
            own = replace(losses, gap=checked_gap(point["gap"]))
        if "T" in point and str(losses) == "hardest":
            own = built_in(there.setting.horizon)
        there = for_unit_losses(there, first.column)
        delay = checked_delay(point.get("delay", options.get("delay") or 0), "delay")
        found.append(Scenario(replace(problem_for(there, *against), delay=delay), own, units))
    return found


def _losses(
    problem: Problem, options: GameOptions, units: Units, built_in: Callable[[], Instance]
) -> Instance | PlugIn:
    plain: Mapping[str, object] = options
    given = [n for n in _ABOUT_LOSSES if plain.get(n) is not None and plain[n] is not False]
    if problem.opponent or problem.reacts:
        if given:
            raise FbtoolError(
                f"{problem.name} makes its own losses, so it takes no ", Argument(given[0])
            )
        return problem.opponent or built_in()
    if (means := options.get("means")) is not None:
        for name in {"losses", "candidates", "resample"}.intersection(given):
            raise FbtoolError("give ", Argument("means"), " or ", Argument(name), ", not both")
        centres = read_means(means, problem.analysis.graph, units)
        deviation = Noise.of(options.get("noise"), units.width).deviation
        return Bernoulli(centres) if deviation is None else Gaussian(centres, deviation)
    if "noise" in given:
        raise FbtoolError(Argument("noise"), " needs ", Argument("means"))
    losses = built_in()
    if isinstance(losses, LossTable):
        return Resampled.of(losses.losses) if "resample" in given else losses
    if "resample" in given:
        raise FbtoolError(Argument("resample"), " needs a table as ", Argument("losses"))
    for name in given:
        if name in ("rewards", "value_range"):
            raise FbtoolError(
                Argument(name), " describes ", Argument("means"), f" or a table, not {losses}"
            )
    return losses


def _require_effect(
    point: Mapping[str, Value], options: Mapping[str, object], problem: Problem, losses: object
) -> None:
    """Refuse to set or to vary what the game does not use."""
    if "gap" in point and not (isinstance(losses, Gap) and str(losses) != "hardest"):
        raise FbtoolError("only the losses gap, change, lure and hidden have a gap to vary")
    given = {name: point.get(name.replace("_", "-"), options.get(name)) for name in COLUMNS_USING}
    require_effect([problem.column], bool(problem.opponent), **given)


def _within(analysis: Analysis, table: LossTable, is_given: bool) -> Analysis:
    horizon, rows = analysis.setting.horizon, len(table.losses)
    if is_given and horizon > rows:
        raise FbtoolError(
            f"T is {horizon:,}, but the loss table ends at round {rows:,}; with ",
            Argument("resample"),
            " any T will do",
        )
    return analysis if is_given else analysis.at(horizon=rows)
