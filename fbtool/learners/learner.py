"""What there is to know of a learner before any game, and the one rule that tunes them all."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fbtool.bounds.setting import Column
from fbtool.bounds.sources import Source
from fbtool.bounds.stationary import PseudoRegret, hindsight_excess
from fbtool.errors import FbtoolError
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.parameters import ACTION, BATCH, Parameter
from fbtool.learners.problem import Problem
from fbtool.sparse import Floats
from fbtool.structure.survey import Structure
from fbtool.text import shown

if TYPE_CHECKING:
    from fbtool.bounds.bound import Bound


@dataclass(frozen=True, eq=False)
class Learner:
    """A method of play. Its theorems, in `bounds.upper`, name it and give its tuning."""

    name: str
    title: str
    prepare: Callable[[Game, LearnerPlan], Starter]
    parameters: tuple[Parameter, ...] = ()
    need: Callable[[Structure], str | None] | None = None
    defaults: Callable[[Problem, int], Mapping[str, float]] | None = None
    """From the problem and the horizon: values for the parameters that no theorem tunes."""
    theorem: str | None = None
    """The key of the one theorem to tune by; otherwise the one with the least guarantee."""
    source: Source | None = None
    """Where the method comes from; None for a plug-in, and for a player that does not learn."""
    pseudo_regret: PseudoRegret | None = None
    """Computes its bound for stationary losses from the gaps between the means, if it has one."""
    late_feedback: bool = False
    """Whether it can decide again before earlier losses arrive, and take those in any order."""
    regret_per_drop: int | None = None
    """What a decision whose losses never arrive adds to its guarantee; None if none is proved."""
    uncertain_edges: bool = False
    """Whether it is defined where a loss along an edge may fail to arrive."""
    has_steady_rate: bool = True
    """Whether `check` may judge it by how fast its regret grows with T.

    False if its regret is a small share of its bound at some T and a large one at others. Then
    `check` only compares the regret with the bound.
    """
    needs_horizon: bool = False
    """Whether its play depends on the horizon other than through its parameters."""

    @property
    def identity(self) -> str:
        """Differs wherever stored results would."""
        return self.name

    def why_not(self, structure: Structure) -> str | None:
        """The reason that it cannot run on this graph, or None."""
        if structure.graph.node_count == 1:
            return "with one action there is nothing to learn, and regret is 0"
        if not (self.uncertain_edges or structure.graph.is_sure):
            return "it counts on every loss along an edge, and some edges here are uncertain"
        return self.need(structure) if self.need else None

    def takes(self, name: str) -> bool:
        """Whether `tuned` accepts an override of this name."""
        return any(parameter.name == name for parameter in self.parameters)

    def parameter_meaning(self, meaning: str) -> str | None:
        """The name of its "learning rate", "exploration rate" or "batch size", if it has one."""
        return next((one.name for one in self.parameters if one.meaning == meaning), None)

    def tuned(self, problem: Problem, horizon: int, /, **overrides: float) -> LearnerPlan:
        """Its plan for a game.

        A batch size retunes the rates, and a switch picks its theorem. Any other change voids the
        guarantee.
        """
        from fbtool.bounds.table import learner_bound  # It loads sympy.

        self.require_delay_allowed(problem.delay)
        given = {name: self._checked(name, value, problem) for name, value in overrides.items()}
        defaults, key = dict(self.defaults(problem, horizon) if self.defaults else {}), self.theorem
        if switch := self.parameter_meaning("switch"):
            defaults[switch] = given.get(switch, 0)
            key = f"{self.name}-{switch}" if defaults[switch] else self.name
        game = problem.structure, problem.column, problem.setting(horizon), problem.feedback
        bound, is_guarantee = learner_bound(self.name, *game, key, problem.delay)
        if not bound:
            return LearnerPlan(self.prepare, {**defaults, **given})
        plan = self._by_theorem(bound, defaults, given.get(BATCH.name))
        covers_game = is_guarantee and not (problem.reacts and bound.likely_value is None)
        proved = bound.tuning if covers_game else None
        if proved and proved.parameters.items() <= plan.parameters.items():
            plan = _guaranteed(plan, bound, problem)
        return plan.with_parameters(**given)

    def require_delay_allowed(self, delay: int) -> None:
        if delay and not self.late_feedback:
            raise FbtoolError(
                f"{self.name} cannot take late feedback: it needs each round's losses before it "
                "chooses the next action"
            )

    def tuning_of(self, plan: LearnerPlan, problem: Problem) -> dict[str, Any]:
        """The plan's parameters as `tuned` takes them, so with an action's label."""
        found: dict[str, Any] = dict(plan.parameters)
        if ACTION in self.parameters:
            found[ACTION.name] = problem.structure.graph.label(found[ACTION.name])
        return found

    def stationary_guarantee(
        self, problem: Problem, horizon: int, means: Sequence[float] | Floats
    ) -> tuple[float, str] | None:
        """A bound that holds only if the rounds are independent and alike, and its source.

        Args:
            problem: The game. With a switching cost, memory or late feedback there is no bound.
            horizon: T.
            means: Each action's mean loss, in the order of the nodes.

        Returns:
            The bound on expected regret against the best action in hindsight, as `simulate`
            measures it; None if there is none with explicit constants.
        """
        is_plain = problem.column == Column.OBLIVIOUS and not (problem.opponent or problem.delay)
        if not (self.pseudo_regret and is_plain and problem.structure.graph.is_sure):
            return None
        gaps = np.asarray(means, dtype=float) - np.min(means)
        value = self.pseudo_regret(problem.structure.graph, horizon, gaps)
        source = f"after {self.source}, for stationary losses"
        return value + hindsight_excess(horizon, gaps), source

    def _checked(self, name: str, value: object, problem: Problem) -> float:
        parameters = {parameter.name: parameter for parameter in self.parameters}
        if name not in parameters:
            own = ", ".join(parameters) or "none"
            raise FbtoolError(f"{self.name} has no parameter {shown(name)}; it has {own}")
        if parameters[name] is not ACTION:
            return parameters[name].checked(value)
        is_whole = isinstance(value, float) and value.is_integer()
        return problem.structure.graph.index(f"{value:.0f}" if is_whole else str(value))

    def _by_theorem(self, bound: Bound, own: dict[str, float], batch: float | None) -> LearnerPlan:
        horizon = bound.setting.horizon
        if batch is None and bound.theorem.least_batch is not None and not bound.applies:
            raise FbtoolError(f"T = {horizon:,} is too short for one batch of {self.name}")
        if batch is not None and batch > horizon:
            raise FbtoolError(f"the batch size is from 1 to {horizon:,}, which is T, not {batch:,}")
        tuning = bound.tuning_with(batch)
        parameters = {**tuning.parameters, **own}
        return LearnerPlan(self.prepare, parameters, tuning.exploration, tuning.exploration_weights)


def _guaranteed(plan: LearnerPlan, bound: Bound, problem: Problem) -> LearnerPlan:
    assert bound.value is not None
    source = str(bound.source)
    if problem.loss_range != 1:
        source += f", doubled for losses in [0, {problem.loss_range}]"
    value, standing = problem.loss_range * bound.value, bound.source.standing
    plan = replace(plan, guarantee=value, guarantee_source=source, guarantee_standing=standing)
    return replace(plan, likely_guarantee=bound.likely_value)
