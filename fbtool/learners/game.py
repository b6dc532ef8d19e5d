"""The rules of one game, and a tuned learner for it. Both travel to workers, and hold no labels."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import Standing
from fbtool.graph import FeedbackGraph
from fbtool.learners.compilable import Nodes
from fbtool.sparse import Floats, Ints

FEEDBACKS = ("one-step", "counterfactual")


@dataclass(frozen=True, eq=False)
class Game:
    """What a learner or an adversary may know before play. Actions are numbered from 0.

    `memory` is 0 for oblivious losses, with or without a switching cost; `feedback` is then
    "oblivious". `dominating_set` sees every node, and is empty if no set does.
    """

    graph: FeedbackGraph
    horizon: int
    memory: int = 0
    switching_cost: float = 0.0
    feedback: str = "oblivious"
    independent_set: tuple[int, ...] = ()
    dominating_set: tuple[int, ...] = ()
    delay: int = 0
    """The most earlier decisions that may still await their feedback when one is made."""

    @property
    def actions(self) -> int:
        return self.graph.node_count

    @property
    def loss_rounds(self) -> int:
        """How many rounds of oblivious losses count, since memory delays each by m rounds."""
        return max(self.horizon - self.memory, 0)

    def sees(self, action: int) -> list[int]:
        return self.graph.sees.row(action).tolist()

    def seen_by(self, action: int) -> list[int]:
        return self.graph.seen_by.row(action).tolist()


class Player(Protocol):
    """One run of a learner. Built-in ones are `compilable` NamedTuples.

    Where it has a closed form, one more method, `chances(action, elapsed)`, gives each action's
    chance in the round that comes `elapsed` rounds into the hold of `action`. It is called between
    `act` and `observe`, and is never compiled. An optional `step_work` says about how many array
    entries one step visits, from which `check` plans its games. Arrays that carry nothing
    from one call to the next have the type `Scratch`, and are not saved.

    A learner whose estimate depends on the chances at the time of a decision can take late
    feedback by being a `records.RecordingPlayer`.
    """

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        """After t rounds: the action, the rounds to hold it, and whether to observe them.

        A hold lasts at least one round. The caller cuts it short at the horizon.
        """

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        """Receive, for each node of `seen` in ascending order, its loss summed over the hold.

        This may be skipped if the user dropped every decision of the hold.
        """


Starter = Callable[[Generator], Any]
"""Makes a fresh `Player` or `RecordingPlayer` for each run."""


@dataclass(frozen=True, eq=False)
class LearnerPlan:
    """A learner with its parameters set. `prepare` does the work that all its runs share."""

    prepare: Callable[[Game, LearnerPlan], Starter]
    parameters: Mapping[str, float] = field(default_factory=dict)
    exploration: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    """The actions that its theorem says to explore with; empty if there are none."""
    exploration_weights: Floats | None = None
    """The chance of each node of `exploration`; equal if None."""
    compilable: bool = True
    """False if the player runs a user's Python class, which can be neither compiled nor saved."""
    guarantee: float | None = None
    """The bound on expected regret, if a theorem covers this tuning in this game."""
    likely_guarantee: float | None = None
    """The bound in 19 runs of 20. Only with it does `guarantee` cover losses that react."""
    guarantee_source: str | None = None
    guarantee_standing: Standing | None = None

    def with_parameters(self, **changes: float) -> LearnerPlan:
        if changes.items() <= self.parameters.items():
            return self
        return replace(self, parameters={**self.parameters, **changes}).without_guarantee()

    def without_guarantee(self) -> LearnerPlan:
        unsourced = replace(self, guarantee_source=None, guarantee_standing=None)
        return replace(unsourced, guarantee=None, likely_guarantee=None)
