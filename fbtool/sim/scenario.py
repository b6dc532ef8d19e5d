"""A game with its losses: what `simulate` makes of its options, at each point of a sweep."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from fbtool.analysis import DEFAULT_TIME_LIMIT, Analysis
from fbtool.bounds.difficulty import difficulty
from fbtool.bounds.setting import Column, require_effect
from fbtool.budget import Budget
from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.means import Means, read_means
from fbtool.learners.game import Game
from fbtool.learners.plugins import PlugIn
from fbtool.learners.problem import Problem, for_unit_losses, problem_for
from fbtool.limits import MAX_DELAY, whole_number
from fbtool.sim.environments import hard_losses, instances
from fbtool.sim.environments.instances import Bernoulli, BuiltIn, Gap, Gaussian, Instance, LossTable
from fbtool.sim.environments.noise import noise_deviation
from fbtool.sim.environments.sharing import can_share
from fbtool.sim.execution.provenance import digest
from fbtool.sim.family import member
from fbtool.sim.results import Value
from fbtool.sparse import Floats
from fbtool.units import Units

_MOST_WORLDS = 100


class LossOptions(NamedTuple):
    """The arguments of `simulate` that say which losses to play."""

    losses: Any = None
    means: Means | None = None
    noise: str | None = None
    candidates: Iterable[Hashable] | None = None
    resample: bool = False
    rewards: bool | None = None
    value_range: str | tuple[float, float] | None = None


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
        if isinstance(self.losses, PlugIn | instances.Tailored | instances.Reacting):
            return False
        rounds = self.game.loss_rounds
        return can_share(self.losses.start(self.game.actions, rounds, 0), rounds)

    def stationary_means(self) -> list[Floats]:
        """The mean losses of each world a run may meet, if rounds are independent and alike."""
        worlds = self.losses.period if isinstance(self.losses, Gap) else 1
        if isinstance(self.losses, PlugIn) or worlds > _MOST_WORLDS:
            return []
        found = (self.losses.steady_means(self.game.actions, turn) for turn in range(worlds))
        return [means for means in found if means is not None]

    @cached_property
    def instance_constant(self) -> float | None:
        """c* for the user's own Bernoulli means, where nothing is charged for switching."""
        if self.problem.column != Column.OBLIVIOUS or not isinstance(self.losses, Bernoulli):
            return None
        return _constant(self.problem.analysis.graph, self.losses, self.units.width)

    def identity(self) -> dict[str, Any]:
        """Settings that differ wherever the losses do."""
        losses: Any = self.losses
        units, ends = self.units, [self.units.low, self.units.high]
        if isinstance(losses, PlugIn):
            return {}
        if isinstance(losses, BuiltIn):
            gap = getattr(losses, "gap", None)
            own = {"losses": losses.name, "gap": gap, "candidates": losses.candidates.tolist()}
            return own if units == Units() else own | {"range": ends}
        checksum = digest(*(getattr(losses, field.name) for field in fields(losses)))
        return {"losses": f"{losses.name} {checksum}", "range": ends, "rewards": units.rewards}


@lru_cache(maxsize=1)  # The points of a sweep often share all three.
def _constant(graph: FeedbackGraph, losses: Bernoulli, width: float) -> float | None:
    return difficulty(graph, losses.means, width, Budget(DEFAULT_TIME_LIMIT)).constant


def scenarios(
    analysis: Analysis,
    adversary: str | type,
    feedback: str | None,
    options: LossOptions,
    points: Sequence[Mapping[str, Any]],
    budget: Budget,
) -> Iterator[Scenario]:
    """The game at each point, which may set T, gap, memory, switching-cost, delay, K and p.

    `analysis` gives what a point does not. Each graph is analysed once, and its losses read once.
    """
    analysis = analysis.in_units(options.value_range, options.rewards)
    by_graph: dict[tuple[Value, Value], Scenario] = {}
    by_size: dict[int, LossOptions] = {}
    for point in points:
        if (key := (point.get("K", ""), point.get("p", ""))) not in by_graph:
            problem = problem_for(member(analysis, point, budget), adversary, feedback)
            graph = problem.analysis.graph
            losses = _losses(problem, by_size.get(graph.node_count, options), budget)
            by_graph[key] = Scenario(problem, losses, analysis.setting.units)
            # Built-in losses pick their actions by the graph, but all p should meet the same ones.
            chooses_own = losses.name in ("hardest", "reacting") or graph.node_count == 1
            if isinstance(losses, BuiltIn) and not chooses_own:
                candidates = graph.labels_of(losses.candidates)
                by_size.setdefault(graph.node_count, options._replace(candidates=candidates))
        yield _at(by_graph[key], point, feedback)


def _at(base: Scenario, point: Mapping[str, Any], feedback: str | None) -> Scenario:
    """`base`, which is still in the user's units, with the point's settings."""
    problem, losses = base.problem, base.losses
    memory, cost = point.get("memory"), point.get("switching-cost")
    if "gap" in point:
        if not isinstance(losses, Gap):
            raise FbtoolError("only the losses gap, change, lure and hidden have a gap to vary")
        losses = replace(losses, gap=hard_losses.checked_gap(point["gap"]))
    given = {"memory": memory, "switching_cost": cost, "feedback": feedback}
    require_effect([problem.column], bool(problem.opponent), **given)
    analysis = problem.analysis.at(point.get("T"), memory, cost)
    if isinstance(losses, LossTable):
        analysis = _within(analysis, losses, "T" in point)
    if isinstance(losses, instances.Tied | instances.CertifiedWorlds):
        losses = hard_losses.hardest(problem.structure, analysis.setting.horizon)
    delay = whole_number(point.get("delay", 0), Argument("delay"), 0, MAX_DELAY)
    problem = replace(problem, analysis=for_unit_losses(analysis, problem.column), delay=delay)
    return Scenario(problem, losses, base.units)


def _losses(problem: Problem, options: LossOptions, budget: Budget) -> Instance | PlugIn:
    values = options._asdict().items()
    given = [name for name, value in values if value is not None and value is not False]
    graph, setting = problem.analysis.graph, problem.analysis.setting
    if problem.opponent or problem.reacts:
        if given:
            raise FbtoolError(
                f"{problem.name} makes its own losses, so it takes no ", Argument(given[0])
            )
        return problem.opponent or instances.Reacting(hard_losses.gap_candidates(problem.structure))
    if options.means is not None:
        for name in {"losses", "candidates", "resample"}.intersection(given):
            raise FbtoolError("give ", Argument("means"), " or ", Argument(name), ", not both")
        centres = read_means(options.means, graph, setting.units)
        deviation = noise_deviation(options.noise, setting.units.width)
        return Bernoulli(centres) if deviation is None else Gaussian(centres, deviation)
    if "noise" in given:
        raise FbtoolError(Argument("noise"), " needs ", Argument("means"))
    nodes = None if options.candidates is None else graph.indices(options.candidates)
    wanted = hard_losses.DEFAULT_LOSSES if options.losses is None else options.losses
    losses = hard_losses.instance_from(
        wanted, problem.structure, setting.horizon, nodes, budget.announce, setting.units
    )
    if isinstance(losses, LossTable):
        return instances.Resampled(losses.losses) if "resample" in given else losses
    if "resample" in given:
        raise FbtoolError(Argument("resample"), " needs a table as ", Argument("losses"))
    for name in given:
        if name in ("rewards", "value_range"):
            raise FbtoolError(
                Argument(name), " describes ", Argument("means"), f" or a table, not {losses.name}"
            )
    return losses


def _within(analysis: Analysis, table: LossTable, is_given: bool) -> Analysis:
    horizon, rows = analysis.setting.horizon, len(table.losses)
    if is_given and horizon > rows:
        raise FbtoolError(
            f"T is {horizon:,}, but the loss table ends at round {rows:,}; with ",
            Argument("resample"),
            " any T will do",
        )
    return analysis if is_given else analysis.at(horizon=rows)
