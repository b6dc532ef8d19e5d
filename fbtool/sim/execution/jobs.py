"""A *run* is one game. A *job* is a few runs, whose numbers depend only on the seed and its key."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.budget import Budget
from fbtool.kernels import compiled, interpreted, order_ahead, quickest
from fbtool.learners.algorithms.forecaster import Forecaster
from fbtool.learners.draws import generator
from fbtool.learners.game import Game, LearnerPlan
from fbtool.learners.plugins import PlugIn
from fbtool.sim import loop
from fbtool.sim.delay import with_feedback
from fbtool.sim.edges import with_drawn_edges
from fbtool.sim.environments.adversary import adversary_over
from fbtool.sim.environments.coins import Coins
from fbtool.sim.environments.instances import Gap, Instance, Tailored, mean_least_losses
from fbtool.sim.environments.plugin_adversary import PlainAdversary
from fbtool.sim.environments.sharing import shared
from fbtool.sim.relay import Connection
from fbtool.sparse import Floats

INTERPRETED_SLOWDOWN = 250
_FIRST_SLICE = 1_000_000
_SLICE_SECONDS = 0.03
_INTERPRETED_SLICE_WORK = 20_000
"""About what the interpreter does in one slice, as `quickest` counts work."""
_MOST_AVERAGED = 64


class Run(NamedTuple):
    losses: Instance | PlugIn
    turn: int
    """As `Instance.start` takes it."""


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    seed: int
    game: Game
    plan: LearnerPlan
    runs: tuple[Run, ...]
    stops: tuple[int, ...]
    mode: Literal["compiled", "interpreted", "quickest"]
    """The form of the code, which changes no number. "quickest" is compiled if it proves slow.

    Machine code can call a plug-in learner, but not a plug-in adversary.
    """
    smoothed: bool = False
    """Give a final regret with the same mean and less variance, where the losses allow it."""
    work_limit: float = np.inf
    """A run that needs more is abandoned, and ends the job."""
    learner_key: str = ""
    losses_key: str = ""
    """The keys of its random streams, where they are not the job's own."""
    shares_draws: bool = False
    """Whether to draw the losses so that every job with this `losses_key` meets the same ones."""
    counts_plays: bool = False

    @property
    def has_plugin(self) -> bool:
        return not self.plan.compilable or isinstance(self.runs[0].losses, PlugIn)

    def blank(self) -> Floats:
        """Records by run, stop and column of the loop; NaN until they are reached.

        With `counts_plays` they are flat, and end in a count for each action, over finished runs.
        """
        records = np.full((len(self.runs), len(self.stops), 4), np.nan)
        return np.append(records, np.zeros(self.game.actions)) if self.counts_plays else records

    def by_run(self, records: Floats) -> Floats:
        runs = records[: -self.game.actions] if self.counts_plays else records
        return runs.reshape(-1, len(self.stops), 4)

    def play_counts(self, records: Floats) -> Floats:
        return records[-self.game.actions :]


def first_turn(seed: int) -> int:
    return int(generator(seed, "turn", 0).integers(2**40))


def play_job(
    job: Job, budget: Budget | None = None, records: Floats | None = None
) -> Floats | None:
    """Fill and return the records, which another thread may watch; None if `budget` ended first."""
    budget, records = budget or Budget(), job.blank() if records is None else records
    game, setup, advance = job.game, _Setup(job), _loop_for(job, budget)
    compiles_learner = job.mode != "interpreted" and job.plan.compilable
    is_quick = job.mode == "compiled" and not job.has_plugin
    allowance = _FIRST_SLICE // (1 if is_quick else INTERPRETED_SLOWDOWN)
    for place, (run, record) in enumerate(zip(job.runs, job.by_run(records), strict=True)):
        if not (rehearsed := _rehearsed(job, run, budget)):
            return None
        run, rehearsal_work = rehearsed
        arguments, state, connection = setup.new_game(run, record)
        if is_quick and place == 0:  # So that the loop and the learner are compiled side by side.
            order_ahead(loop.advance, budget, *arguments, allowance)
        over = False
        while not over:
            if budget.expired:
                return None
            if compiles_learner:
                connection.use_machine_code(budget, waits=job.mode == "compiled")
            # Where a slice ends changes no number, so the clock may size it.
            began = time.monotonic()
            if over := advance(*arguments, allowance):
                connection.finish()
            if failure := connection.failure:
                record[:] = np.nan
                raise failure
            if time.monotonic() - began > _SLICE_SECONDS:
                allowance = allowance // 2 + 1
            elif not over:
                allowance += allowance // 2 + 1
            if loop.work_done(state) > job.work_limit:
                record[:] = np.nan
                return records
        record[:, loop.WORK] += rehearsal_work
        if job.counts_plays:
            job.play_counts(records)[:] += state.plays
            if (means := steady_means(run, game)) is not None:
                # Not every source of losses adds up the means as it goes.
                charges = game.switching_cost * record[-1, loop.SWITCHES]
                record[-1, loop.SMOOTHED_LOSS] = (state.plays * means).sum() + charges
    if job.smoothed:
        _smooth(job, job.by_run(records)[:, -1], setup.adversary_rng)
    return records


def steady_means(run: Run, game: Game) -> Floats | None:
    """Each action's mean loss, where pseudo-regret is defined."""
    if game.memory or isinstance(run.losses, PlugIn):
        return None
    return run.losses.steady_means(game.actions, run.turn)


def _loop_for(job: Job, budget: Budget) -> Callable[..., bool]:
    if job.mode == "quickest":
        return quickest(loop.advance, _INTERPRETED_SLICE_WORK, budget)
    return compiled(loop.advance, budget) if job.mode == "compiled" else interpreted(loop.advance)


def _rehearsed(job: Job, run: Run, budget: Budget) -> tuple[Run, float] | None:
    """The run after any rehearsal that it needs, and that work; None if `budget` ended first."""
    if not isinstance(run.losses, Tailored):
        return run, 0.0
    recorder = run.losses.recorder(job.game.loss_rounds)
    key = f"{job.learner_key or job.key}/rehearsal/{run.turn}"
    rehearsal = replace(job, runs=(Run(recorder, run.turn),), learner_key=key, losses_key=key)
    if (records := play_job(rehearsal, budget)) is None:
        return None
    work = rehearsal.by_run(records)[0, -1, loop.WORK]
    return Run(replace(recorder, recording=False), run.turn), work


def _smooth(job: Job, last_records: Floats, rng: Generator) -> None:
    gaps = {
        place: (one, turn) for place, (one, turn) in enumerate(job.runs) if isinstance(one, Gap)
    }
    if runs := list(gaps):
        least = mean_least_losses(list(gaps.values()), job.game.actions, job.game.loss_rounds, rng)
        last_records[runs, loop.REGRET] = last_records[runs, loop.SMOOTHED_LOSS] - least


class _Setup:
    """What the runs of a job share: the random streams, and the learner's preparation."""

    def __init__(self, job: Job) -> None:
        self._job, self._start = job, job.plan.prepare(job.game, job.plan)
        self._learner_rng = generator(job.seed, job.learner_key or job.key, 0)
        self.adversary_rng = generator(job.seed, job.losses_key or job.key, 1)
        self._edge_rng = generator(job.seed, f"{job.losses_key or job.key}/edges", 1)

    def new_game(
        self, run: Run, record: Floats
    ) -> tuple[tuple[Any, ...], loop.RunState, Connection]:
        """The arguments of `loop.advance` but its last, the run's state, and the learner's end."""
        job, game = self._job, self._job.game
        player = self._start(self._learner_rng)
        state = loop.new_state(game.graph, np.array(job.stops), record, player)
        learner = with_feedback(player, game)
        adversary = _opponent(job, learner, run, self.adversary_rng)
        connection = Connection(learner, game.graph, state.sums, self._learner_rng)
        sides = with_drawn_edges(connection.relay, adversary, game.graph, self._edge_rng)
        return (*sides, state, self._learner_rng, self.adversary_rng), state, connection


def _opponent(job: Job, learner: loop.Player, run: Run, rng: Generator) -> loop.Opponent:
    game = job.game
    if isinstance(run.losses, PlugIn):
        # The built-in learners' theorems are for losses in [0, 1], and with memory these reach 2.
        has_theorem = job.plan.compilable or job.plan.guarantee is not None
        return PlainAdversary(run.losses, game, rng, 0.5 if game.memory and has_theorem else 1)
    source = run.losses.start(game.actions, game.loss_rounds, run.turn)
    if job.shares_draws:
        source = shared(source)
    is_averaged = job.smoothed and not game.memory and game.actions <= _MOST_AVERAGED
    if is_averaged and isinstance(source, Coins) and isinstance(learner, Forecaster):
        # What a forecaster sees never depends on the action that it holds, so that action's
        # loss can be replaced by its mean under the weights. `check` then needs far fewer
        # runs of Shrinking Dartboard.
        source = source._replace(odds=learner.weights.values, by_odds=learner.holding)
    return adversary_over(source, game.switching_cost, game.memory, game.feedback == "one-step")
