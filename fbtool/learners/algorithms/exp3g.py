"""Exp3.G (Algorithm 3 of Feng and Loh) and its mini-batched form (Algorithm 1).

Without exploration it is Exp3-SET, and on its own loss alone Exp3.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import ALON, ALON_SET, FENG_LOH, Source
from fbtool.learners.compilable import Counts, Nodes, Scratch, compilable, counter
from fbtool.learners.draws import certain
from fbtool.learners.exploration import Exploration, exploration_for
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.neighbours import Watchers, watchers_in
from fbtool.learners.parameters import BATCH, RATE, exploration_rate
from fbtool.learners.records import CHANCE, PROBABILITY
from fbtool.learners.weights import Weights, equal_weights
from fbtool.sparse import Floats

_FIRST_USED, _END_USED = 1, 2
"""In the notes: the range of the seen nodes whose losses it uses."""


@compilable
class Exp3G(NamedTuple):
    """Holds each draw for a batch, the last short one too, and learns from its mean losses."""

    rate: float
    batch: int
    exploration: Exploration
    watchers: Watchers
    weights: Weights
    losers: Scratch[Nodes]
    amounts: Scratch[Floats]
    action: Counts

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        chance = rng.random()
        exploring = chance < self.exploration.rate
        action = self.exploration.pick(chance) if exploring else self.weights.draw(rng)
        self.action[0] = action
        return action, self.batch, self.rate > 0.0

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        """`note` and `learn` in one step, which can skip the chances of the losses that are 0."""
        count = 0
        first, end = self.watchers.used(seen, self.action[0])
        for place in range(first, end):  # Drops the zero losses without a branch.
            self.losers[count] = seen[place]
            self.amounts[count] = sums[place]
            count += int(sums[place] > 0.0)
        scale, rate = self.chance_per_weight(), self.rate / rounds
        for place in range(count):
            self.amounts[place] *= rate / self.chance_to_see(self.losers[place], scale)
        for place in range(count):
            self.weights.lower(self.losers[place], self.amounts[place])
        self.weights.tidy()

    def note(self, action: int, seen: Nodes, notes: Floats) -> None:
        scale = self.chance_per_weight()
        notes[PROBABILITY] = scale * self.weights.values[action] + self.exploration.played[action]
        first, end = self.watchers.used(seen, action)
        notes[_FIRST_USED], notes[_END_USED] = first, end
        for place in range(first, end):
            notes[CHANCE + 2 * place] = self.chance_to_see(seen[place], scale)

    def learn(self, rounds: int, seen: Nodes, sums: Floats, notes: Floats, rng: Generator) -> None:
        rate = self.rate / rounds
        for place in range(int(notes[_FIRST_USED]), int(notes[_END_USED])):
            if sums[place] > 0.0:  # False for NaN too.
                self.weights.lower(seen[place], sums[place] * (rate / notes[CHANCE + 2 * place]))
        self.weights.tidy()

    def chance_per_weight(self) -> float:
        """The factor that turns a weight into a chance of play. It also prepares `watchers`."""
        self.watchers.set_weights(self.weights.values, self.weights.total[0])
        return (1.0 - self.exploration.rate) / self.weights.total[0]

    def chance_to_see(self, node: int, scale: float) -> float:
        weight = self.watchers.weigh(node, self.weights.values, self.weights.total[0])
        return scale * weight + self.exploration.shown[node]

    def chances(self, action: int, elapsed: int) -> Floats:
        if elapsed:
            return certain(action, len(self.losers))
        return self.exploration.mixed_into(self.weights.shares())


def prepare(game: Game, plan: LearnerPlan, ignores_edges: bool = False) -> Starter:
    count, batch = game.actions, int(plan.parameters.get("tau", 1))
    graph = game.graph.held_for(batch)
    exploration = exploration_for(graph, plan, plan.parameters.get("g", 0.0))
    watchers = watchers_in(graph, ignores_edges)
    return lambda rng: Exp3G(
        float(plan.parameters["eta"]),
        batch,
        exploration,
        watchers,
        equal_weights(count),
        np.zeros(count, dtype=np.uint32),
        np.zeros(count),
        counter(),
    )


EXP3G = Learner(
    "exp3g",
    "Exp3.G",
    prepare,
    (RATE, exploration_rate("g")),
    source=Source(ALON),
    late_feedback=True,
    uncertain_edges=True,
)
BATCHED_EXP3G = replace(
    EXP3G,
    name="batched-exp3g",
    title="mini-batched Exp3.G",
    parameters=(BATCH, *EXP3G.parameters),
    source=Source(FENG_LOH, "Algorithm 1"),
)
EXP3_SET = replace(
    EXP3G, name="exp3-set", title="Exp3-SET", parameters=(RATE,), source=Source(ALON_SET)
)
