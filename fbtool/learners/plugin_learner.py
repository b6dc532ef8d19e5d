"""Fits a user's plain class to the game loop, and checks what it hands back."""

from __future__ import annotations

import functools
import inspect
from dataclasses import dataclass, field
from operator import index

from numpy.random import Generator

from fbtool.errors import FbtoolError
from fbtool.learners.compilable import Nodes
from fbtool.learners.draws import FOREVER
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.plugins import FAILURES, PlugIn
from fbtool.learners.problem import Problem
from fbtool.sparse import Floats
from fbtool.text import shown


@dataclass(frozen=True, eq=False)
class PlugInLearner(Learner):
    """A user's class. It tunes itself, and takes overrides as keyword arguments."""

    plugin: PlugIn = field(kw_only=True)

    @property
    def identity(self) -> str:
        return self.plugin.identity

    def takes(self, name: str) -> bool:
        try:
            inspect.signature(self.plugin.load()).bind_partial(None, None, **{name: None})
        except (TypeError, ValueError):
            return False
        return True

    def tuned(self, problem: Problem, horizon: int, /, **overrides: float) -> LearnerPlan:
        self.require_delay_allowed(problem.delay)
        for name in overrides:
            if not self.takes(name):
                raise FbtoolError(f"{self.name} takes no argument {shown(name)}")
        return LearnerPlan(self.prepare, overrides, compilable=False)


def plugin_learner(plugin: PlugIn) -> PlugInLearner:
    declared = plugin.load()
    return PlugInLearner(
        plugin.name,
        plugin.name,
        functools.partial(_prepare, plugin),
        late_feedback=bool(getattr(declared, "late_feedback", False)),
        uncertain_edges=True,
        needs_horizon=bool(getattr(declared, "needs_horizon", True)),
        plugin=plugin,
    )


def _prepare(plugin: PlugIn, game: Game, plan: LearnerPlan) -> Starter:
    return functools.partial(PlainLearner, plugin, game, plan)


class PlainLearner:
    """Wraps a class with `act()` and `observe(losses)`.

    Its callers pass memoryviews, not arrays, so the class gets plain ints and floats.
    """

    def __init__(self, plugin: PlugIn, game: Game, plan: LearnerPlan, rng: Generator) -> None:
        self._plugin, self._actions = plugin, game.actions
        with plugin.blamed():
            self._learner = plugin.load()(game, rng, **plan.parameters)

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        try:
            choice = self._learner.act()
        except FAILURES as error:
            raise self._plugin.failure(error) from error
        try:
            if isinstance(choice, tuple):
                action, rounds = map(index, choice)
                rounds = min(rounds, FOREVER)
            else:
                action, rounds = index(choice), 1
        except (TypeError, ValueError):
            action = rounds = -1
        if not (0 <= action < self._actions and rounds >= 1):
            raise FbtoolError(
                f"{self._plugin.name}.act returned {choice!r:.60}, but must return an action from "
                f"0 to {self._actions - 1}, or (action, rounds) with whole rounds from 1"
            )
        return action, rounds, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        losses = dict(zip(seen, sums))  # noqa: B905 (`sums` is longer, and `strict=` costs time)
        if rounds > 1:
            losses = {node: total / rounds for node, total in losses.items()}
        try:
            self._learner.observe(losses)
        except FAILURES as error:
            raise self._plugin.failure(error) from error
