"""A job is a few runs whose numbers depend only on the seed and on the job's own key."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence

from fbtool.budget import Budget
from fbtool.kernels import compiled
from fbtool.sim import loop
from fbtool.sim.adapters import PlainAdversary
from fbtool.sim.adversary import adversary_over
from fbtool.sim.game import Game, Plan
from fbtool.sim.instances import Gap, Instance, mean_least_loss
from fbtool.sim.learners.forecaster import Forecaster
from fbtool.sim.plugins import PlugIn
from fbtool.sim.sources import Coins
from fbtool.sparse import Floats

INTERPRETED_SLOWDOWN = 250
_SLICE = 20_000_000
_MOST_AVERAGED = 64

Play = tuple[Instance | PlugIn, int]
"""One run's losses, or its plug-in adversary, and its turn."""


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    seed: int
    game: Game
    plan: Plan
    plays: tuple[Play, ...]
    stops: tuple[int, ...]
    compiled: bool
    smoothed: bool = False
    """Give a final regret with the same mean and less variance, where the losses allow it."""
    work_limit: float = np.inf
    """A run that needs more is abandoned, and ends the job."""

    def blank(self) -> Floats:
        """Records by run, stop and column of the loop; NaN until they are reached."""
        return np.full((len(self.plays), len(self.stops), 4), np.nan)


def generators(seed: int, key: str, count: int) -> list[Generator]:
    digest = int.from_bytes(hashlib.sha256(key.encode()).digest())
    return [Generator(SFC64(child)) for child in SeedSequence([seed, digest]).spawn(count)]


def first_turn(seed: int) -> int:
    return int(generators(seed, "turn", 1)[0].integers(2**40))


def run_job(job: Job, budget: Budget | None = None, records: Floats | None = None) -> Floats | None:
    """Fill and return the records, which another thread may watch; None if `budget` ended first."""
    records = job.blank() if records is None else records
    learner_rng, adversary_rng = generators(job.seed, job.key, 2)
    advance = compiled(loop.advance, budget) if job.compiled else loop.advance
    allowance = int(min(_SLICE / (1 if job.compiled else INTERPRETED_SLOWDOWN), job.work_limit))
    game, stops = job.game, np.array(job.stops)
    start, rounds = job.plan.prepare(game, job.plan), game.loss_rounds
    for (losses, turn), record in zip(job.plays, records, strict=True):
        learner, board = start(learner_rng), loop.new_board(game.graph, stops, record)
        adversary = _opponent(job, learner, losses, turn, adversary_rng)
        while True:
            if budget and budget.expired:
                return None
            if advance(learner, adversary, board, learner_rng, adversary_rng, allowance):
                break
            if loop.work_done(board) > job.work_limit:
                return records
        if job.smoothed and isinstance(losses, Gap):
            least = mean_least_loss(losses.start(game.actions, rounds, turn), rounds, adversary_rng)
            record[-1, loop.REGRET] = record[-1, loop.SMOOTHED_LOSS] - least
    return records


def _opponent(
    job: Job, learner: loop.Player, losses: Instance | PlugIn, turn: int, rng: Generator
) -> loop.Opponent:
    game = job.game
    if isinstance(losses, PlugIn):
        return PlainAdversary(losses, game, rng)
    source = losses.start(game.actions, game.loss_rounds, turn)
    affordable = job.smoothed and not game.memory and game.actions <= _MOST_AVERAGED
    if affordable and isinstance(learner, Forecaster) and isinstance(source, Coins):
        # What a forecaster sees never depends on the action that it holds, so that action's loss
        # can be replaced by its mean under the weights. Most of the variance goes with it.
        source = source._replace(odds=learner.weights.values, by_odds=learner.holding)
    return adversary_over(source, game.switching_cost, game.memory, game.feedback == "one-step")
