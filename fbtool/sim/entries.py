"""One learner, tuned, in one game: the jobs that play its runs, and what they add up to."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fbtool.bounds.sources import Standing
from fbtool.learners.game import LearnerPlan
from fbtool.learners.learner import Learner
from fbtool.sim import loop
from fbtool.sim.execution.jobs import Job, Run, first_turn, steady_means
from fbtool.sim.family import family_of
from fbtool.sim.lineup import Entrant
from fbtool.sim.results import QUANTILES, Curve, Estimate, Simulation, Value
from fbtool.sim.scenario import Scenario
from fbtool.sparse import Floats, Ints, Mask

_FEWEST_PIECES, _MOST_PIECES = 8, 512
"""An entry's runs are split into so many jobs at most, however many workers there are."""
_MOST_TALLIES = 50_000
"""Each job counts the plays of every action, so a large graph gets fewer jobs."""
_STOPS = 32
_FEW_STEPS = 100_000


@dataclass(frozen=True, eq=False)
class Entry:
    entrant: Entrant
    scenario: Scenario
    plan: LearnerPlan
    point: Mapping[str, Value]
    """The swept values that it has."""

    def jobs(self, place: int, runs: int, seed: int) -> list[Job]:
        scenario, game, name = self.scenario, self.scenario.game, self.entrant.learner.name
        pieces = min(max(_MOST_TALLIES // game.actions, _FEWEST_PIECES), _MOST_PIECES)
        turn, size, stops = first_turn(seed), math.ceil(runs / pieces), _stops(game.horizon)
        # A game with few steps may be over before numba would have loaded; the clock will tell.
        steps = game.horizon * (2 + game.graph.edge_count / game.actions)
        small = runs * (steps + len(stops) * game.actions / 4) <= _FEW_STEPS
        return [
            Job(
                f"{place}/{name}/{first}",
                seed,
                game,
                self.plan,
                tuple(Run(scenario.losses, turn + run) for run in range(first, runs)[:size]),
                stops,
                "interpreted" if scenario.problem.opponent else "quickest" if small else "compiled",
                learner_key=f"{name}/{first}",
                losses_key=f"losses/{first}",
                shares_draws=scenario.has_shared_draws,
                counts_plays=True,
            )
            for first in range(0, runs, size)
        ]

    def summary(
        self, jobs: Sequence[Job], outputs: Iterable[Floats | None]
    ) -> tuple[float, Simulation]:
        """The rounds played so far and the result, from the jobs that have begun."""
        begun = [(job, own) for job, own in zip(jobs, outputs, strict=True) if own is not None]
        scenario, plan, stops = self.scenario, self.plan, jobs[0].stops
        turns = np.array([run.turn for job, _ in begun for run in job.runs], dtype=np.int64)
        by_run = (job.by_run(own) for job, own in begun)
        records = np.concatenate([np.empty((0, len(stops), 4)), *by_run])
        filled = np.all(~np.isnan(records[..., [loop.REGRET, loop.SWITCHES]]), axis=2)
        reached = np.logical_and.accumulate(filled, axis=1)  # Other threads write as this copies.
        played = float(reached.sum(axis=0) @ np.diff(stops, prepend=0).astype(float))
        problem, width = scenario.problem, scenario.units.width
        # Only a switch takes a built-in adversary's loss above 1, and one action makes none.
        worst_round = problem.loss_range if problem.opponent else 1
        return played, Simulation(
            self.entrant.learner.name,
            self.entrant.learner.tuning_of(plan, problem),
            problem.feedback,
            int(reached[:, -1].sum()),
            _curve(stops, width * records[..., loop.REGRET], reached),
            _curve(stops, records[..., loop.SWITCHES], reached),
            problem.analysis.table1[problem.column].upper,
            None if plan.guarantee is None else width * plan.guarantee,
            plan.guarantee_source,
            bound_standing=plan.guarantee_standing and plan.guarantee_standing.value,
            bound_is_vacuous=(plan.guarantee or 0) >= worst_round * scenario.horizon,
            likely_bound=plan.likely_guarantee and width * plan.likely_guarantee,
            variant=dict(self.entrant.own),
            sweep=dict(self.point),
            plays=self._plays([job.play_counts(own) for job, own in begun]),
            same_draws=scenario.has_shared_draws,
            pseudo_regret=self._pseudo_regret(records[:, -1], turns, reached[:, -1]),
            instance_constant=scenario.instance_constant,
            family=family_of(problem.analysis),
        )

    def _pseudo_regret(self, ends: Floats, turns: Ints, finished: Mask) -> Estimate | None:
        scenario, horizon = self.scenario, self.scenario.horizon
        # The best action's mean is the same in all even turns, and in all odd ones.
        even, odd = (steady_means(Run(scenario.losses, turn), scenario.game) for turn in (0, 1))
        if even is None or odd is None:
            return None
        least = np.where(turns % 2, odd.min(), even.min())
        values = scenario.units.width * (ends[:, loop.SMOOTHED_LOSS] - horizon * least)
        return _curve((horizon,), values[:, None], finished[:, None]).final

    def _plays(self, counts: Sequence[Floats]) -> dict[str, float]:
        summed = sum(counts, np.zeros(self.scenario.game.actions))
        if not (runs := round(summed.sum() / self.scenario.horizon)):
            return {}
        labels = self.scenario.problem.analysis.graph.labels
        return dict(zip(labels, (summed / runs).tolist(), strict=True))


def plan_for(learner: Learner, scenario: Scenario, tuning: Mapping[str, Any]) -> LearnerPlan:
    """Its plan, with a guarantee for stationary losses if that is what they are."""
    game = scenario.problem, scenario.horizon
    plan = learner.tuned(*game, **tuning)
    if plan.guarantee is None and learner.pseudo_regret and not tuning:
        found = (learner.stationary_guarantee(*game, own) for own in scenario.stationary_means())
        if worst := max(filter(None, found), default=None):
            plan = replace(plan, guarantee=worst[0], guarantee_source=worst[1])
            return replace(plan, guarantee_standing=Standing.DERIVED)
    return plan


def _stops(horizon: int) -> tuple[int, ...]:
    """Spread evenly on a linear axis and on a logarithmic one."""
    even = (horizon * step // _STOPS for step in range(1, _STOPS + 1))
    geometric = (round(horizon ** (step / _STOPS)) for step in range(_STOPS))
    return tuple(sorted({*even, *geometric} - {0}))


def _curve(stops: tuple[int, ...], values: Floats, reached: Mask) -> Curve:
    """Over the runs that have come furthest, which are the finished ones if there are any."""
    length = np.count_nonzero(reached.any(axis=0))
    if length == 0:
        return Curve((), (), ())
    sample = values[reached[:, length - 1], :length]
    quantiles = np.quantile(sample, np.array(QUANTILES, dtype=float), axis=0)
    errors = [None] * length
    if len(sample) > 1:
        errors = (sample.std(axis=0, ddof=1) / math.sqrt(len(sample))).tolist()
    return Curve(
        stops[:length],
        tuple(sample.mean(axis=0).tolist()),
        tuple(errors),
        dict(zip(QUANTILES, map(tuple, quantiles.tolist()), strict=True)),
        tuple(sample[:, -1].tolist()),
    )
