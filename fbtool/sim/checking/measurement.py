"""Measures one claim's regret at several horizons, within a fixed amount of counted work.

Short games show how much a run costs and how much regret varies. That settles the number of runs,
and then the longest horizon that the work allows. Pilot runs pick a sweep's best tuning, and then
the worst instances at each horizon. Fresh runs measure those, so a pilot's luck is not reported.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from fbtool.sim import loop
from fbtool.sim.checking.claims import Claim
from fbtool.sim.checking.horizons import (
    HORIZONS,
    LONGEST,
    affordable,
    centred_for_batches,
    stretched,
)
from fbtool.sim.checking.pilots import InstanceRanking, Pilot, best_tuning, steepest, worst_finalist
from fbtool.sim.execution.dispatcher import Procedure
from fbtool.sim.execution.jobs import INTERPRETED_SLOWDOWN, Job, Run, first_turn
from fbtool.sim.results import Rung
from fbtool.sparse import Floats

_WORK_SPANS = {"upper": 32, "sweep": 16, "forced": 16}
"""A run at the longest horizon costs this many at the shortest."""
_FEWEST_RUNS, _FIRST_PILOT_RUNS, _SWEEP_RUNS, _MOST_PILOT_RUNS = 8, 12, 160, 24
_PRECISIONS = ((0.02, 128), (0.028, 768))
"""A relative error to aim for at the longest horizon, and the most runs that it is worth."""
_RUNS_PER_JOB = 32
_MOST_SPENT = 4


class TooCostlyError(Exception):
    """A run needed far more work than the claim has to spend."""


class Measurement:
    """`spent` is the share of the allowance that finished jobs have used.

    After `measure`, `worst` is the instance that was most surely so at the longest horizon, and
    `steepest` the one that gained most on the others. Instances and tunings go by their places.
    """

    def __init__(
        self, claim: Claim, seed: int, allowance: float, attempt: int, run_share: float = 1
    ) -> None:
        """The claim gets `run_share` of its usual number of runs.

        It may still spend what all of them could: on a large graph, even the shortest games cost
        more than the allowance.
        """
        self._run_share = run_share
        self._key = f"{claim.key}/{attempt}"
        self._claim, self._seed, self._turn = claim, seed, first_turn(seed)
        game = claim.problem.game(1)
        self._shortest = max(64, 4 * game.actions * (game.memory + 1))
        plans, instances = claim.plans(self._shortest), claim.instances(self._shortest)
        self._tunings, self._instances = len(plans), len(instances)
        is_built_in = plans[0].compilable and not claim.problem.opponent
        self._allowance = allowance / (1 if is_built_in else INTERPRETED_SLOWDOWN)
        self._costs: dict[int, float] = {}
        """By horizon, the work of the costliest run."""
        self.spent, self.worst, self.steepest = 0.0, 0, 0

    def measure(self) -> Procedure[tuple[list[Rung], list[Floats]]]:
        """The mean regret at each horizon, and the regrets of the runs behind it."""
        counts, first_pilot = yield from self._plan_runs()
        tuning, pilots = 0, []
        if self._tunings > 1:
            for place, (horizon, runs) in enumerate(counts):
                records = yield from self._play("sweep", horizon, self._sweep_runs(runs))
                pilots.append(Pilot(place, self._sweep_runs(runs), records))
            tuning = best_tuning([first_pilot, *pilots])
        pilots, latest = [pilot.of_tuning(tuning) for pilot in pilots or [first_pilot]], []
        for place, (horizon, runs) in enumerate(counts):
            records = yield from self._play("pilot", horizon, self._pilot_runs(runs), [tuning])
            latest.append(Pilot(place, self._pilot_runs(runs), records))
        # In doubt, err towards the claim: an upper bound's by less regret, a lower one's by more.
        margin, ladder, samples = 3 if self._claim.kind == "upper" else 0, [], []
        for place, (horizon, runs) in enumerate(counts):
            finalists = InstanceRanking(pilots + latest, place).finalists()
            records = yield from self._play("final", horizon, runs, [tuning], finalists)
            worst = worst_finalist(records[0, ..., loop.REGRET], margin)
            samples.append(regrets := records[0, worst, :, loop.REGRET])
            ladder.append(self._rung(horizon, tuning, finalists[worst], regrets, latest[place]))
        self.worst, self.steepest = finalists[0], steepest(latest)
        return ladder, samples

    def stretch(self, top: int, factor: float) -> int:
        """After `measure`: allow `factor` times the work, and return what horizon `top` becomes."""
        self._allowance *= factor
        return stretched(self._costs, top, factor)

    def probe(self, horizon: int, instance: int, runs: int) -> Procedure[Floats]:
        """The regrets of fresh runs on one instance, beyond the horizons measured."""
        records = yield from self._play(f"probe/{instance}/{runs}", horizon, runs, [0], [instance])
        return records[0, 0, :, loop.REGRET]

    def _plan_runs(self) -> Procedure[tuple[list[tuple[int, int]], Pilot]]:
        """The horizons, each with its number of runs, and the pilot that those were judged by."""
        costs, work = self._costs, (yield from self._scout())
        # This pilot's games are short, so its many runs count for little.
        tried = _FIRST_PILOT_RUNS if self._tunings == 1 else _FIRST_PILOT_RUNS // 3
        pilot = Pilot(-1, tried / 3, (yield from self._play("trial", max(costs), tried)))
        runs, span = self._runs_needed(pilot), _WORK_SPANS[self._claim.kind]
        savings = [span ** (step / (HORIZONS - 1)) for step in range(HORIZONS)]
        counts = [2 * round(runs * saving**0.2 / 2) for saving in savings]  # Short games get more.
        top_runs = (work.mean() / work.max()) * sum(
            self._runs_in_all(count) / saving for count, saving in zip(counts, savings, strict=True)
        )
        top_work = self._allowance / top_runs
        # The costliest pairing of a tuning and an instance stands for all.
        tuning, instance, turn = map(int, np.unravel_index(work.argmax(), work.shape))
        while costs[horizon := max(costs)] < top_work / 2 and horizon < LONGEST:
            records = yield from self._play("cost", 4 * horizon, 1, [tuning], [instance], turn)
            costs[4 * horizon] = records[..., loop.WORK].item()
        horizons = affordable(costs, top_work / span, top_work)
        if self._claim.kind == "upper":
            horizons = centred_for_batches(horizons, self._batch, self._shortest)
        return list(zip(horizons, counts[len(horizons) - 1 :: -1], strict=True)), pilot

    def _scout(self) -> Procedure[Floats]:
        """Lengthen the game until its runs take a noticeable share of the work; return theirs."""
        horizon = self._shortest
        while True:
            # Two turns, as the cost can hang on which action is best.
            work = (yield from self._play("scout", horizon, 2))[..., loop.WORK]
            self._costs[horizon] = float(work.max())
            if (work.sum() >= self._allowance / 400 and len(self._costs) > 1) or horizon >= LONGEST:
                return work
            horizon *= 4 if work.sum() > self._allowance / 20_000 else 16

    def _runs_needed(self, pilot: Pilot) -> int:
        if self._claim.kind != "upper":
            return round(_SWEEP_RUNS * self._run_share)
        spread = InstanceRanking([pilot], 0).spread()
        wanted = (min(round((spread / error) ** 2), most) for error, most in _PRECISIONS)
        return max(_FEWEST_RUNS, round(max(wanted) * self._run_share))

    def _pilot_runs(self, runs: int) -> int:
        """For each instance."""
        return min(max(1, runs // 8), _MOST_PILOT_RUNS) if self._instances > 1 else 1

    def _sweep_runs(self, runs: int) -> int:
        """For each pairing of a tuning and an instance."""
        return 2 if self._instances > 1 else runs // 8

    def _runs_in_all(self, runs: int) -> float:
        """At one horizon, with its pilots."""
        sweep = self._tunings * self._sweep_runs(runs) if self._tunings > 1 else 0
        return self._instances * (sweep + self._pilot_runs(runs)) + 1.5 * runs

    def _batch(self, horizon: int) -> float:
        return self._claim.plans(horizon)[0].parameters.get("tau", 1)

    def _rung(
        self, horizon: int, tuning: int, instance: int, regrets: Floats, pilot: Pilot
    ) -> Rung:
        claim, switches = self._claim, pilot.records[..., loop.SWITCHES].mean(axis=2)
        return Rung(
            horizon,
            float(regrets.mean()),
            float(regrets.std(ddof=1)) / math.sqrt(len(regrets)),
            len(regrets),
            claim.instances(horizon)[instance].name,
            dict(claim.plans(horizon)[tuning].parameters),
            claim.bound(horizon)[0],
            float(switches.max()) if claim.problem.game(horizon).switching_cost else None,
        )

    def _play(
        self,
        stage: str,
        horizon: int,
        runs: int,
        tunings: Sequence[int] = (),
        instances: Sequence[int] = (),
        turn: int = 0,
    ) -> Procedure[Floats]:
        """Records by tuning, instance, run and column of the loop. By default all are played."""
        plans, family = self._claim.plans(horizon), self._claim.instances(horizon)
        plans = [plans[place] for place in tunings] or plans
        family = [family[place] for place in instances] or family
        each = [Run(losses, self._turn + turn + run) for losses in family for run in range(runs)]
        game, count = self._claim.problem.game(horizon), len(plans) * len(each)
        size = min(_RUNS_PER_JOB, math.ceil(count / 4))
        outputs = yield [
            Job(
                f"{self._key}/{stage}/{horizon}/{place}/{first}",
                self._seed,
                game,
                plan,
                tuple(each[first : first + size]),
                (horizon,),
                "interpreted" if self._claim.problem.opponent else "compiled",
                smoothed=True,
                work_limit=self._allowance * min(1 / 8, 8 / count),
            )
            for place, plan in enumerate(plans)
            for first in range(0, len(each), size)
        ]
        records = np.concatenate(outputs).reshape(len(plans), len(family), runs, -1)
        # A run that was abandoned leaves NaN.
        self.spent += np.nan_to_num(records[..., loop.WORK].sum() / self._allowance, nan=np.inf)
        if self.spent > _MOST_SPENT / self._run_share:
            raise TooCostlyError
        return records
