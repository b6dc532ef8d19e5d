"""Measures one claim over a ladder of horizons, within a fixed amount of counted work.

Short trial runs show how much a run costs and how much regret varies. That settles the number of
runs, and then the longest horizon that the work allows. On each rung, pilot runs pick the worst
instance (and in a sweep the best tuning), and fresh runs measure it, free of selection bias.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fbtool.sim import loop
from fbtool.sim.claims import Claim
from fbtool.sim.game import Plan
from fbtool.sim.instances import Instance
from fbtool.sim.jobs import INTERPRETED_SLOWDOWN, Job, Play, first_turn
from fbtool.sim.plugins import PlugIn
from fbtool.sim.runner import Study
from fbtool.sim.standings import Standings, worst_finalist
from fbtool.sparse import Floats

_RUNGS = 5
_WORK_SPANS = {"upper": 32, "sweep": 16, "forced": 16}
"""A run on the top rung costs this many on the bottom one."""
_WIDEST_SPAN = 2**14
_LONGEST = 2**40
_RELATIVE_ERROR = 0.025
_FEWEST_RUNS, _MOST_RUNS, _TRIAL_RUNS, _SWEEP_RUNS = 8, 128, 12, 64
_RUNS_PER_JOB = 32
_SMALL_BATCH = 64


class TooCostlyError(Exception):
    """A run needed far more work than the claim has to spend."""


@dataclass(frozen=True, eq=False)
class Sample:
    horizon: int
    plan: Plan
    instance: Instance | PlugIn
    regrets: Floats


@dataclass(frozen=True)
class _Cell:
    """The costliest pairing of a tuning and an instance, which stands for all in the scouting."""

    plan: int
    instance: int
    turn: int


class Ladder:
    """`spent` is the share of the allowance that finished jobs have used."""

    def __init__(self, claim: Claim, seed: int, allowance: float) -> None:
        self._claim, self._seed, self._turn = claim, seed, first_turn(seed)
        game = claim.arena.game(1)
        self._shortest = max(64, 4 * game.actions * (game.memory + 1))
        plans, instances = claim.plans(self._shortest), claim.instances(self._shortest)
        self._cells = len(plans) * len(instances)
        self._standings = Standings(len(plans), len(instances))
        self._compiled = plans[0].compilable and not claim.arena.opponent
        self._allowance = allowance / (1 if self._compiled else INTERPRETED_SLOWDOWN)
        self.spent = 0.0

    def climb(self) -> Study[list[Sample]]:
        costs, cell, typical_share = yield from self._scout()
        runs = yield from self._runs_needed(max(costs))
        growth = [_WORK_SPANS[self._claim.kind] ** (step / (_RUNGS - 1)) for step in range(_RUNGS)]
        counts = [2 * round(runs * factor**0.2 / 2) for factor in growth]  # Cheap rungs get more.
        top_runs = typical_share * sum(
            (self._cells * self._pilot_runs(count) + 1.5 * count) / factor
            for count, factor in zip(counts, growth, strict=True)
        )
        top_work = self._allowance / top_runs
        while costs[horizon := max(costs)] < top_work / 2 and horizon < _LONGEST:
            costs[4 * horizon] = yield from self._cost_of(cell, 4 * horizon)
        horizons = self._horizons(costs, top_work / growth[-1], top_work)
        samples = []
        for horizon, count in zip(horizons, counts[len(horizons) - 1 :: -1], strict=True):
            samples.append((yield from self._rung(horizon, count)))
        return samples

    def _scout(self) -> Study[tuple[dict[int, float], _Cell, float]]:
        """Lengthen the game until all cells together take a noticeable share of the work."""
        costs, horizon = {}, self._shortest
        while True:
            plans, instances = self._claim.plans(horizon), self._claim.instances(horizon)
            records = yield from self._grid("scout", horizon, plans, instances, 2)
            work = records[..., loop.WORK]
            costs[horizon] = float(work.max())
            if (work.sum() >= self._allowance / 400 and len(costs) > 1) or horizon >= _LONGEST:
                cell = _Cell(*map(int, np.unravel_index(work.argmax(), work.shape)))
                return costs, cell, float(work.mean() / work.max())
            horizon *= 4 if work.sum() > self._allowance / 20_000 else 16

    def _cost_of(self, cell: _Cell, horizon: int) -> Study[float]:
        plan, instance = (
            self._claim.plans(horizon)[cell.plan],
            self._claim.instances(horizon)[cell.instance],
        )
        records = yield from self._run(
            "cost", horizon, [(plan, [(instance, self._turn + cell.turn)])]
        )
        return float(records[0, loop.WORK])

    def _runs_needed(self, horizon: int) -> Study[float]:
        """Enough on the top rung for its mean to have a relative error of `_RELATIVE_ERROR`."""
        is_upper = self._claim.kind == "upper"
        # A rung's pilots soon outweigh the trial, but in a sweep there are too few to do without.
        yield from self._pilot("trial", horizon, _TRIAL_RUNS, _TRIAL_RUNS / (3 if is_upper else 1))
        if not is_upper:
            return _SWEEP_RUNS
        runs = round((self._standings.spread(0) / _RELATIVE_ERROR) ** 2)
        return min(max(runs, _FEWEST_RUNS), _MOST_RUNS)

    def _pilot_runs(self, runs: int) -> int:
        """For each pairing of a tuning and an instance."""
        return max(1, runs // (8 if self._cells < 20 else 20))

    def _horizons(self, costs: dict[int, float], least_work: float, top_work: float) -> list[int]:
        lengths, works = np.log(list(costs)), np.maximum.accumulate(np.log(list(costs.values())))
        growth = max((works[-1] - works[-2]) / (lengths[-1] - lengths[-2]), 0.25)
        lengths, works = (
            np.append(lengths, lengths[-1] + 3),
            np.append(works, works[-1] + 3 * growth),
        )
        low, high = np.exp(np.interp(np.log([least_work, top_work]), works, lengths))
        high = max(min(high, _LONGEST), 4 * self._shortest)
        low = min(max(low, high / _WIDEST_SPAN, self._shortest), high / 4)
        plain = [round(horizon) for horizon in np.geomspace(low, high, _RUNGS)]
        return self._centred(plain) or [int(float(f"{horizon:.2g}")) for horizon in plain]

    def _centred(self, horizons: list[int]) -> list[int] | None:
        """Horizons midway through the ranges that get each batch size, where batches are small.

        Rounding a best batch size of 2.5 to 3 would bend the slope more than all the noise.
        """
        if self._claim.kind != "upper" or "tau" not in self._claim.plans(horizons[0])[0].parameters:
            return None

        def batch(horizon: int) -> float:
            return self._claim.plans(horizon)[0].parameters["tau"]

        low, high = max(batch(horizons[0]), batch(self._shortest) + 1), batch(horizons[-1])
        if low > _SMALL_BATCH or high < low + 2:
            return None
        sizes = sorted({round(size) for size in np.geomspace(low, high, _RUNGS)})
        edges = [[_first(batch, self._shortest, size + step) for step in (0, 1)] for size in sizes]
        return [int(float(f"{math.sqrt(first * last):.3g}")) for first, last in edges]

    def _pilot(self, stage: str, horizon: int, runs: int, weight: float) -> Study[None]:
        plans, instances = self._claim.plans(horizon), self._claim.instances(horizon)
        records = yield from self._grid(stage, horizon, plans, instances, runs)
        self._standings.add(records[..., loop.REGRET], weight)

    def _rung(self, horizon: int, runs: int) -> Study[Sample]:
        if self._cells > 1:
            count = self._pilot_runs(runs)
            yield from self._pilot("pilot", horizon, count, weight=count)
        tuning, instances = self._standings.best_tuning(), self._claim.instances(horizon)
        plan = self._claim.plans(horizon)[tuning]
        finalists = [instances[place] for place in self._standings.finalists(tuning)]
        records = yield from self._grid("final", horizon, [plan], finalists, runs)
        worst = worst_finalist(regrets := records[0, ..., loop.REGRET])
        return Sample(horizon, plan, finalists[worst], regrets[worst])

    def _grid(
        self,
        stage: str,
        horizon: int,
        plans: list[Plan],
        instances: list[Instance | PlugIn],
        runs: int,
    ) -> Study[Floats]:
        """Records by tuning, instance, run and column of the loop."""
        plays = [(instance, self._turn + run) for instance in instances for run in range(runs)]
        records = yield from self._run(stage, horizon, [(plan, plays) for plan in plans])
        return records.reshape(len(plans), len(instances), runs, -1)

    def _run(self, stage: str, horizon: int, work: list[tuple[Plan, list[Play]]]) -> Study[Floats]:
        game = self._claim.arena.game(horizon)
        size = min(_RUNS_PER_JOB, math.ceil(sum(len(plays) for _, plays in work) / 4))
        outputs = yield [
            Job(
                f"{self._claim.key}/{stage}/{horizon}/{place}/{first}",
                self._seed,
                game,
                plan,
                tuple(plays[first : first + size]),
                (horizon,),
                self._compiled,
                smoothed=True,
                work_limit=self._allowance / 8,
            )
            for place, (plan, plays) in enumerate(work)
            for first in range(0, len(plays), size)
        ]
        records = np.concatenate(outputs)[:, 0]
        self.spent += records[:, loop.WORK].sum() / self._allowance
        if not self.spent <= 4:  # Also if a run was abandoned, and left NaN.
            raise TooCostlyError
        return records


def _first(increasing: Callable[[int], float], low: int, value: float) -> float:
    """The horizon, to within a percent, from which a function is at least `value`."""
    high = 2 * low
    while increasing(high) < value:
        low, high = high, 2 * high
    while high > 1.01 * low + 1:
        middle = (low + high) // 2
        low, high = (middle, high) if increasing(middle) < value else (low, middle)
    return float(high)
