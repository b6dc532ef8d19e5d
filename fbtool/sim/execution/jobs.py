"""A job is a few runs whose numbers depend only on the seed and on the job's own key."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.budget import Budget
from fbtool.kernels import compiled, interpreted, order_ahead, timed
from fbtool.learners.algorithms.forecaster import Forecaster
from fbtool.learners.draws import generator
from fbtool.learners.game import Game, LearnerPlan
from fbtool.learners.plugins import PlugIn
from fbtool.sim import loop
from fbtool.sim.delay import with_feedback
from fbtool.sim.edges import with_drawn_edges
from fbtool.sim.environments.adversary import adversary_over
from fbtool.sim.environments.instances import (
    Gap,
    Instance,
    Tailored,
    mean_least_losses,
    steady_means,
)
from fbtool.sim.environments.plugin_adversary import PlainAdversary
from fbtool.sim.environments.sharing import shared
from fbtool.sim.environments.sources import Coins, with_usual_hold
from fbtool.sim.relay import Callbacks
from fbtool.sparse import Floats

INTERPRETED_SLOWDOWN = 250
_FIRST_SLICE = 1_000_000
_SLICE_SECONDS = 0.03
_LONGEST_TABLE, _HOLDS_PER_ENTRY = 4096, 200
_MOST_AVERAGED = 64

Play = tuple[Instance | PlugIn, int]
"""One run's losses, or its plug-in adversary, and its turn."""


class Streams(NamedTuple):
    """The keys of a job's random streams, where they are not the job's own."""

    learner: str
    losses: str
    is_shared: bool
    """Whether to draw the losses so that every job with this key for them meets the same ones."""


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    seed: int
    game: Game
    plan: LearnerPlan
    plays: tuple[Play, ...]
    stops: tuple[int, ...]
    compiled: bool
    """Whether the loop is machine code. A plug-in learner is then called from it."""
    smoothed: bool = False
    """Give a final regret with the same mean and less variance, where the losses allow it."""
    work_limit: float = np.inf
    """A run that needs more is abandoned, and ends the job."""
    streams: Streams | None = None
    counts_plays: bool = False
    may_turn_compiled: bool = False
    """Whether an interpreted loop changes to machine code if it proves slow. No number changes."""

    @property
    def has_plugin(self) -> bool:
        return not self.plan.compilable or isinstance(self.plays[0][0], PlugIn)

    @property
    def can_run_compiled(self) -> bool:
        """Machine code can call a plug-in learner, but not a plug-in adversary."""
        has_plain_losses = not isinstance(self.plays[0][0], PlugIn)
        return self.compiled or (self.may_turn_compiled and has_plain_losses)

    def blank(self) -> Floats:
        """Records by run, stop and column of the loop; NaN until they are reached.

        With `counts_plays` they are flat, and end in a count for each action, over finished runs.
        """
        records = np.full((len(self.plays), len(self.stops), 4), np.nan)
        return np.append(records, np.zeros(self.game.actions)) if self.counts_plays else records

    def by_run(self, records: Floats) -> Floats:
        runs = records[: -self.game.actions] if self.counts_plays else records
        return runs.reshape(-1, len(self.stops), 4)

    def play_counts(self, records: Floats) -> Floats:
        return records[-self.game.actions :]


def first_turn(seed: int) -> int:
    return int(generator(seed, "turn", 0).integers(2**40))


def run_job(job: Job, budget: Budget | None = None, records: Floats | None = None) -> Floats | None:
    """Fill and return the records, which another thread may watch; None if `budget` ended first."""
    records = job.blank() if records is None else records
    streams = job.streams or Streams(job.key, job.key, is_shared=False)
    learner_rng = generator(job.seed, streams.learner, 0)
    adversary_rng = generator(job.seed, streams.losses, 1)
    edge_rng = generator(job.seed, f"{streams.losses}/edges", 1)
    advance = _loop_for(job, budget or Budget())
    allowance = _FIRST_SLICE // (1 if job.compiled and not job.has_plugin else INTERPRETED_SLOWDOWN)
    game, stops = job.game, np.array(job.stops)
    start = job.plan.prepare(game, job.plan)
    for run, (losses, turn) in enumerate(job.plays):
        record = job.by_run(records)[run]
        rehearsal_work = 0.0
        if isinstance(losses, Tailored):
            if not (rehearsed := _rehearsed(job, losses, turn, budget)):
                return None
            losses, rehearsal_work = rehearsed
        learner = with_feedback(start(learner_rng), game)
        board = loop.new_board(game.graph, stops, record, learner)
        adversary = _opponent(job, learner, losses, turn, adversary_rng)
        over, callbacks = False, None
        if job.can_run_compiled and not job.plan.compilable:
            callbacks = Callbacks(learner, game.graph, learner_rng)
            learner = callbacks.relay
        learner, adversary = with_drawn_edges(learner, adversary, game.graph, edge_rng)
        while not over:
            if budget and budget.expired:
                return None
            # Where a slice ends changes no number, so the clock may size it.
            began = time.monotonic()
            over = advance(run, learner, adversary, board, learner_rng, adversary_rng, allowance)
            if callbacks and (failure := callbacks.failure):
                record[:] = np.nan
                raise failure
            if time.monotonic() - began > _SLICE_SECONDS:
                allowance = allowance // 2 + 1
            elif not over:
                allowance += allowance // 2 + 1
            if loop.work_done(board) > job.work_limit:
                record[:] = np.nan
                return records
        record[:, loop.WORK] += rehearsal_work
        if job.counts_plays:
            job.play_counts(records)[:] += board.plays
            if (means := steady_means(losses, game.actions, turn)) is not None and not game.memory:
                # Not every source of losses adds up the means as it goes.
                charges = game.switching_cost * record[-1, loop.SWITCHES]
                record[-1, loop.SMOOTHED_LOSS] = (board.plays * means).sum() + charges
    if job.smoothed:
        _smooth(job, job.by_run(records)[:, -1], adversary_rng)
    return records


def _loop_for(job: Job, budget: Budget) -> Callable[..., bool]:
    """`loop.advance` in the form that suits the job, with the run's number as first argument."""
    if job.compiled or not job.can_run_compiled:
        fixed = compiled(loop.advance, budget) if job.compiled else interpreted(loop.advance)
        return lambda run, *arguments: fixed(*arguments)
    changing = timed(loop.advance, budget)

    def advance(run: int, learner: Any, adversary: Any, board: loop.Board, *rest: Any) -> bool:
        runs_done = run + board.plays.sum() / job.game.horizon
        return changing(learner, adversary, board, *rest, done=runs_done / len(job.plays))

    return advance


def _rehearsed(
    job: Job, losses: Tailored, turn: int, budget: Budget | None
) -> tuple[Instance, float] | None:
    """The losses that a rehearsal leaves, and its work; None if `budget` ended first."""
    recorder = losses.recorder(job.game.loss_rounds)
    key = f"{job.streams.learner if job.streams else job.key}/rehearsal/{turn}"
    rehearsal = replace(job, key=key, plays=((recorder, turn),), streams=None)
    if (records := run_job(rehearsal, budget)) is None:
        return None
    return replace(recorder, recording=False), rehearsal.by_run(records)[0, -1, loop.WORK]


def _smooth(job: Job, last_records: Floats, rng: Generator) -> None:
    gaps = {run: (one, turn) for run, (one, turn) in enumerate(job.plays) if isinstance(one, Gap)}
    if runs := list(gaps):
        least = mean_least_losses(list(gaps.values()), job.game.actions, job.game.loss_rounds, rng)
        last_records[runs, loop.REGRET] = last_records[runs, loop.SMOOTHED_LOSS] - least


def order_code(job: Job, budget: Budget) -> None:
    """Have the job's loop compiled beside those of the jobs before it, not after them."""
    if job.compiled and not job.has_plugin:
        rng, stops = np.random.default_rng(0), np.array(job.stops)
        learner = with_feedback(job.plan.prepare(job.game, job.plan)(rng), job.game)
        board = loop.new_board(job.game.graph, stops, job.by_run(job.blank())[0], learner)
        adversary = _opponent(job, learner, *job.plays[0], rng)
        learner, adversary = with_drawn_edges(learner, adversary, job.game.graph, rng)
        order_ahead(loop.advance, budget, learner, adversary, board, rng, rng, _FIRST_SLICE)


def _opponent(
    job: Job, learner: loop.Player, losses: Instance | PlugIn, turn: int, rng: Generator
) -> loop.Opponent:
    game = job.game
    if isinstance(losses, PlugIn):
        # The built-in learners' theorems are for losses in [0, 1], and with memory these reach 2.
        has_theorem = job.plan.compilable or job.plan.guarantee is not None
        return PlainAdversary(losses, game, rng, 0.5 if game.memory and has_theorem else 1)
    source = losses.start(game.actions, game.loss_rounds, turn)
    if job.streams and job.streams.is_shared:
        source = shared(source, rng)
    elif isinstance(source, Coins):
        source = _fitted(source, job, learner)
    return adversary_over(source, game.switching_cost, game.memory, game.feedback == "one-step")


def _fitted(coins: Coins, job: Job, learner: loop.Player) -> Coins:
    """The coins with the shortcuts that this learner allows. Neither changes a distribution."""
    game, batch = job.game, int(job.plan.parameters.get("tau", 1))
    if 1 < batch <= _LONGEST_TABLE and game.horizon >= _HOLDS_PER_ENTRY * batch**2:
        coins = with_usual_hold(coins, batch)
    averaged = job.smoothed and not game.memory and game.actions <= _MOST_AVERAGED
    if averaged and isinstance(learner, Forecaster):
        # What a forecaster sees never depends on the action that it holds, so that action's loss
        # can be replaced by its mean under the weights. Most of the variance goes with it.
        coins = coins._replace(odds=learner.weights.values, by_odds=learner.holding)
    return coins
