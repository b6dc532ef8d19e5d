"""Puts a user's own learner behind the guard, which follows it while that is affordable."""

from __future__ import annotations

import functools
import math
from array import array
from dataclasses import dataclass, replace
from typing import Any, cast

from numpy.random import Generator

from fbtool.kernels.views import viewed
from fbtool.learners.algorithms.guarded import BATCHED_GUARDED, GUARDED, guard_in, guarded_for
from fbtool.learners.compilable import Nodes
from fbtool.learners.driver import Driver
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.plugin_learner import PlugInLearner
from fbtool.learners.problem import Problem
from fbtool.learners.records import PROBABILITY
from fbtool.sparse import Floats

PREFIX = "guarded:"
_SERIAL = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class GuardedPlugIn(Learner):
    """It has the guard's tuning and guarantee. Overrides go to the plug-in, and void nothing."""

    proposer: PlugInLearner

    @property
    def identity(self) -> str:
        return PREFIX + self.proposer.identity

    def takes(self, name: str) -> bool:
        return self.proposer.takes(name)

    def tuned(self, problem: Problem, horizon: int, /, **overrides: float) -> LearnerPlan:
        own = self.proposer.tuned(problem, horizon, **overrides)
        plan = guarded_for(problem.column).tuned(problem, horizon)
        prepare = functools.partial(_prepare, own, plan)
        return replace(plan, prepare=prepare, parameters=overrides, compilable=False)


def behind_guard(proposer: PlugInLearner) -> GuardedPlugIn:
    return GuardedPlugIn(
        PREFIX + proposer.name,
        f"{proposer.title}, behind the guard",
        GUARDED.prepare,
        need=GUARDED.need,
        late_feedback=proposer.late_feedback,
        has_steady_rate=False,
        regret_per_drop=BATCHED_GUARDED.regret_per_drop,
        uncertain_edges=True,
        needs_horizon=True,
        proposer=proposer,
    )


def _prepare(own: LearnerPlan, guarded: LearnerPlan, game: Game, plan: LearnerPlan) -> Starter:
    new_proposer, new_player = own.prepare(game, own), guarded.prepare(game, guarded)
    return lambda rng: ProposalFollower(new_proposer(rng), new_player(rng), game, rng)


class ProposalFollower:
    """A `RecordingPlayer`. The plug-in is asked once for each of the guard's choices.

    It is shown what the action that was really played saw, which need not be its own proposal.
    The guard runs as machine code, so its notes are kept here, under a serial number.
    """

    def __init__(self, proposer: Any, player: Any, game: Game, rng: Generator) -> None:
        self._proposer, self._driver = proposer, Driver(player, game.graph, rng, compiles=True)
        self._player = viewed(player)
        self._guard = cast(Any, guard_in(self._player))
        self._records: dict[int, tuple[int, array[float]]] = {}
        self._serial = 0
        self.overruled: Floats = self._guard.overruled

    def take_over(self, old: ProposalFollower, learner: Learner) -> None:
        """Go on past the horizon, with the old plug-in unless that is tuned to a horizon."""
        assert isinstance(learner, GuardedPlugIn)
        self.overruled[0] = old.overruled[0]
        if not learner.proposer.needs_horizon:
            self._proposer = old._proposer

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        if t % self._guard.fallback.batch == 0:
            self._guard.propose([self._proposer.act(t, rng)[0]], [1.0])
        action, rounds, notes = self._driver.decide(t)
        if notes is not None:
            self._serial += 1
            self._records[self._serial] = action, notes
        return action, rounds, notes is not None

    def note(self, action: int, seen: Nodes, notes: Floats) -> None:
        notes[PROBABILITY] = self._records[self._serial][1][PROBABILITY]
        notes[_SERIAL] = self._serial

    def learn(self, rounds: int, seen: Nodes, sums: Floats, notes: Floats, rng: Generator) -> None:
        action, own_notes = self._records.pop(int(notes[_SERIAL]))
        self._driver.learn(action, rounds, array("d", sums[: len(seen)]), own_notes)
        arrived = [place for place in range(len(seen)) if not math.isnan(sums[place])]
        nodes, totals = [seen[place] for place in arrived], [sums[place] for place in arrived]
        self._proposer.observe(rounds, nodes, totals, rng)

    def chances(self, action: int, elapsed: int) -> Floats:
        return self._player.chances(action, elapsed)
