"""Follow the leader: play the action of least mean loss so far, and explore a little.

It is the baseline that an engineer would write first. It has no guarantee.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import FBTOOL, Source
from fbtool.learners import needs
from fbtool.learners.algorithms.means import Means, no_means
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import argmin, certain
from fbtool.learners.exploration import Exploration, exploration_for
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import Parameter, exploration_rate
from fbtool.sparse import Floats, Mask


@compilable
class FollowTheLeader(NamedTuple):
    """Explores a dominating set: in turn for `opening_rounds`, and then at random, rarely."""

    opening_rounds: int
    exploration: Exploration
    sees_all: Mask
    means: Means
    round: Counts
    step_work: int

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        self.round[0] = t
        leader, exploration = argmin(self.means.values), self.exploration
        if self.sees_all[leader]:
            return leader, 1, True
        if t < self.opening_rounds:
            return int(exploration.nodes[t % len(exploration.nodes)]), 1, True
        point = rng.random()
        return exploration.pick(point) if point < exploration.rate else leader, 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            self.means.note_loss(seen[place], sums[place])

    def chances(self, action: int, elapsed: int) -> Floats:
        leader, count = argmin(self.means.values), len(self.sees_all)
        if self.sees_all[leader] or self.round[0] < self.opening_rounds:
            return certain(action, count)
        return self.exploration.mixed_into(certain(leader, count))


def _prepare(game: Game, plan: LearnerPlan) -> Starter:
    dominating = np.sort(game.dominating_set)
    exploration = exploration_for(
        game.graph, replace(plan, exploration=dominating), plan.parameters["g"]
    )
    opening_rounds = int(plan.parameters["passes"]) * len(dominating)
    sees_all = game.graph.sees.lengths() == game.actions
    return lambda rng: FollowTheLeader(
        opening_rounds, exploration, sees_all, no_means(game), counter(), game.actions
    )


FOLLOW_THE_LEADER = Learner(
    "follow-the-leader",
    "follow the leader",
    _prepare,
    (
        exploration_rate("g", least=0),
        Parameter("passes", "number of opening passes", 0, 10**9, whole=True),
    ),
    needs.observability,
    defaults=lambda problem, horizon: {"g": 0.02, "passes": 10},
    source=Source(FBTOOL, "Baselines"),
    late_feedback=True,
    uncertain_edges=True,
)
