"""Measures one claim over a ladder of horizons, within a fixed amount of counted work.

Short trial runs show how much a run costs and how much regret varies. That settles the number of
runs, and then the longest horizon that the work allows. Pilot runs pick a sweep's best tuning, and
then the worst instances on each rung. Fresh runs measure those, so a pilot's luck is not reported.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fbtool.learners.game import LearnerPlan
from fbtool.learners.plugins import PlugIn
from fbtool.sim import loop
from fbtool.sim.checking.claims import Claim
from fbtool.sim.checking.horizons import LONGEST, RUNGS, affordable, centred, stretched
from fbtool.sim.checking.pilots import Pilot, Standings, best_tuning, steepest, worst_finalist
from fbtool.sim.environments.instances import Instance
from fbtool.sim.execution.jobs import INTERPRETED_SLOWDOWN, Job, Play, first_turn
from fbtool.sim.execution.runner import Study
from fbtool.sparse import Floats

_WORK_SPANS = {"upper": 32, "sweep": 16, "forced": 16}
"""A run on the top rung costs this many on the bottom one."""
_FEWEST_RUNS, _TRIAL_RUNS, _SWEEP_RUNS, _MOST_PILOT_RUNS = 8, 12, 160, 24
_PRECISIONS = ((0.02, 128), (0.028, 768))
"""A relative error to aim for on the top rung, and the most runs that it is worth."""
_RUNS_PER_JOB = 32
_MOST_SPENT = 4


class TooCostlyError(Exception):
    """A run needed far more work than the claim has to spend."""


@dataclass(frozen=True, eq=False)
class Sample:
    horizon: int
    plan: LearnerPlan
    instance: Instance | PlugIn
    regrets: Floats
    switches: float
    """The pilots' mean number, on the instance that drew the most."""


@dataclass(frozen=True)
class _Costliest:
    """The costliest pairing of a tuning and an instance. It stands for all in cost estimates."""

    plan: int
    instance: int
    turn: int


class Ladder:
    """`spent` is the share of the allowance that finished jobs have used.

    After `measure`, `worst` is the instance that was most surely so on the top rung, and `steepest`
    the one that gained most on the others.
    """

    def __init__(
        self, claim: Claim, seed: int, allowance: float, attempt: int, thinning: float = 1
    ) -> None:
        """A lower bound gets the share `thinning` of its usual number of runs.

        It may still spend what all of them could: on a large graph, even the shortest games cost
        more than the allowance.
        """
        self._lower_runs = round(_SWEEP_RUNS * thinning)
        self._most_spent = _MOST_SPENT / thinning
        self._key = f"{claim.key}/{attempt}"
        self._claim, self._seed, self._turn = claim, seed, first_turn(seed)
        game = claim.problem.game(1)
        self._shortest = max(64, 4 * game.actions * (game.memory + 1))
        plans, instances = claim.plans(self._shortest), claim.instances(self._shortest)
        self._tunings, self._instances = len(plans), len(instances)
        self._compiled = not claim.problem.opponent
        is_built_in = self._compiled and plans[0].compilable
        self._allowance = allowance / (1 if is_built_in else INTERPRETED_SLOWDOWN)
        self.spent = 0.0
        self._costs: dict[int, float] = {}
        self.worst = self.steepest = 0

    def measure(self) -> Study[list[Sample]]:
        costs, costliest, typical_share = yield from self._estimate_costs()
        # The trial's games are short, so its many runs count for little.
        tried = _TRIAL_RUNS if self._tunings == 1 else _TRIAL_RUNS // 3
        trial = yield from self._pilot("trial", -1, max(costs), slice(None), tried, tried / 3)
        runs = self._runs_needed(trial)
        growth = [_WORK_SPANS[self._claim.kind] ** (step / (RUNGS - 1)) for step in range(RUNGS)]
        counts = [2 * round(runs * factor**0.2 / 2) for factor in growth]  # Cheap rungs get more.
        top_runs = typical_share * sum(
            self._runs_on_a_rung(count) / factor
            for count, factor in zip(counts, growth, strict=True)
        )
        top_work = self._allowance / top_runs
        while costs[horizon := max(costs)] < top_work / 2 and horizon < LONGEST:
            costs[4 * horizon] = yield from self._cost_of(costliest, 4 * horizon)
        horizons = affordable(costs, top_work / growth[-1], top_work)
        if self._claim.kind == "upper":
            horizons = centred(horizons, self._batch, self._shortest)
        rungs = list(zip(horizons, counts[len(horizons) - 1 :: -1], strict=True))
        tuning, pilots = 0, [trial]
        if self._tunings > 1:
            sweep = yield from self._pilots("sweep", rungs, slice(None), self._sweep_runs)
            tuning = best_tuning([trial, *sweep])
            pilots = [pilot.of_tuning(tuning) for pilot in sweep]
        chosen = slice(tuning, tuning + 1)
        latest = yield from self._pilots("pilot", rungs, chosen, self._pilot_runs)
        samples = []
        for place, (horizon, count) in enumerate(rungs):
            finalists = Standings(pilots + latest, place).finalists()
            measured = yield from self._measure_rung(horizon, count, tuning, finalists)
            samples.append(Sample(horizon, *measured, float(latest[place].switches.max())))
        self._costs, self.worst, self.steepest = costs, finalists[0], steepest(latest)
        return samples

    def stretch(self, top: int, factor: float) -> int:
        """After `measure`: allow `factor` times the work, and return what horizon `top` becomes."""
        self._allowance *= factor
        return stretched(self._costs, top, factor)

    def probe(self, horizon: int, instance: int, runs: int) -> Study[Floats]:
        """The regrets of fresh runs on one instance, above the ladder."""
        plans, chosen = self._claim.plans(horizon), [self._claim.instances(horizon)[instance]]
        records = yield from self._grid(f"probe/{instance}/{runs}", horizon, plans, chosen, runs)
        return records[0, 0, :, loop.REGRET]

    def _estimate_costs(self) -> Study[tuple[dict[int, float], _Costliest, float]]:
        """Lengthen the game until all tunings and instances take a noticeable share of the work."""
        costs, horizon = {}, self._shortest
        while True:
            plans, instances = self._claim.plans(horizon), self._claim.instances(horizon)
            # Two turns, as the cost can hang on which action is best.
            records = yield from self._grid("scout", horizon, plans, instances, 2)
            work = records[..., loop.WORK]
            costs[horizon] = float(work.max())
            if (work.sum() >= self._allowance / 400 and len(costs) > 1) or horizon >= LONGEST:
                costliest = _Costliest(*map(int, np.unravel_index(work.argmax(), work.shape)))
                return costs, costliest, float(work.mean() / work.max())
            horizon *= 4 if work.sum() > self._allowance / 20_000 else 16

    def _cost_of(self, costliest: _Costliest, horizon: int) -> Study[float]:
        plan = self._claim.plans(horizon)[costliest.plan]
        play = (self._claim.instances(horizon)[costliest.instance], self._turn + costliest.turn)
        records = yield from self._run("cost", horizon, [(plan, [play])])
        return float(records[0, loop.WORK])

    def _runs_needed(self, trial: Pilot) -> int:
        if self._claim.kind != "upper":
            return self._lower_runs
        spread = Standings([trial], 0).spread()
        wanted = (min(round((spread / error) ** 2), most) for error, most in _PRECISIONS)
        return max(_FEWEST_RUNS, *wanted)

    def _pilot_runs(self, runs: int) -> int:
        """For each instance."""
        return min(max(1, runs // 8), _MOST_PILOT_RUNS) if self._instances > 1 else 1

    def _sweep_runs(self, runs: int) -> int:
        """For each pairing of a tuning and an instance."""
        return 2 if self._instances > 1 else runs // 8

    def _runs_on_a_rung(self, runs: int) -> float:
        sweep = self._tunings * self._sweep_runs(runs) if self._tunings > 1 else 0
        return self._instances * (sweep + self._pilot_runs(runs)) + 1.5 * runs

    def _batch(self, horizon: int) -> float:
        return self._claim.plans(horizon)[0].parameters.get("tau", 1)

    def _pilots(
        self, stage: str, rungs: list[tuple[int, int]], tunings: slice, few: Callable[[int], int]
    ) -> Study[list[Pilot]]:
        pilots = []
        for place, (horizon, runs) in enumerate(rungs):
            pilot = yield from self._pilot(stage, place, horizon, tunings, few(runs), few(runs))
            pilots.append(pilot)
        return pilots

    def _pilot(
        self, stage: str, rung: int, horizon: int, tunings: slice, runs: int, weight: float
    ) -> Study[Pilot]:
        plans, instances = self._claim.plans(horizon)[tunings], self._claim.instances(horizon)
        records = yield from self._grid(stage, horizon, plans, instances, runs)
        return Pilot(rung, weight, records[..., loop.REGRET], records[..., loop.SWITCHES].mean(2))

    def _measure_rung(
        self, horizon: int, runs: int, tuning: int, places: list[int]
    ) -> Study[tuple[LearnerPlan, Instance | PlugIn, Floats]]:
        plan, instances = self._claim.plans(horizon)[tuning], self._claim.instances(horizon)
        finalists = [instances[place] for place in places]
        records = yield from self._grid("final", horizon, [plan], finalists, runs)
        regrets = records[0, ..., loop.REGRET]
        # In doubt, err towards the claim: an upper bound's by less regret, a lower one's by more.
        worst = worst_finalist(regrets, margin=3 if self._claim.kind == "upper" else 0)
        return plan, finalists[worst], regrets[worst]

    def _grid(
        self,
        stage: str,
        horizon: int,
        plans: list[LearnerPlan],
        instances: list[Instance | PlugIn],
        runs: int,
    ) -> Study[Floats]:
        """Records by tuning, instance, run and column of the loop."""
        plays = [(instance, self._turn + run) for instance in instances for run in range(runs)]
        records = yield from self._run(stage, horizon, [(plan, plays) for plan in plans])
        return records.reshape(len(plans), len(instances), runs, -1)

    def _run(
        self, stage: str, horizon: int, work: list[tuple[LearnerPlan, list[Play]]]
    ) -> Study[Floats]:
        game = self._claim.problem.game(horizon)
        runs = sum(len(plays) for _, plays in work)
        size = min(_RUNS_PER_JOB, math.ceil(runs / 4))
        outputs = yield [
            Job(
                f"{self._key}/{stage}/{horizon}/{place}/{first}",
                self._seed,
                game,
                plan,
                tuple(plays[first : first + size]),
                (horizon,),
                self._compiled,
                smoothed=True,
                work_limit=self._allowance * min(1 / 8, 8 / runs),
            )
            for place, (plan, plays) in enumerate(work)
            for first in range(0, len(plays), size)
        ]
        records = np.concatenate(outputs)[:, 0]
        # A run that was abandoned leaves NaN.
        self.spent += np.nan_to_num(records[:, loop.WORK].sum() / self._allowance, nan=np.inf)
        if self.spent > self._most_spent:
            raise TooCostlyError
        return records
