"""For stationary losses, learners that follow the mean seen: UCB-N, UCB-MaxN and ε-greedy-LP."""

import math
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds import stationary
from fbtool.bounds.sources import BUCCAPATNAM, CARON, Source
from fbtool.graph import FeedbackGraph
from fbtool.learners import needs
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import certain
from fbtool.learners.exploration import Exploration, exploration_for
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.neighbours import Neighbours, in_neighbours
from fbtool.learners.parameters import Parameter
from fbtool.sparse import Floats, Ints

_UNSEEN_WIDTH = 1e300


@compilable
class Means(NamedTuple):
    """Each action's mean loss so far, which is 1 until it is seen. Ties go to the first action."""

    takes_neighbour: bool
    seen_by: Neighbours
    counts: Floats
    sums: Floats
    values: Floats

    def note_loss(self, node: int, loss: float) -> None:
        self.counts[node] += 1.0
        self.sums[node] += loss
        self.values[node] = self.sums[node] / self.counts[node]

    def played_for(self, chosen: int) -> int:
        """`chosen` itself or, in MaxN, the action of least mean among those that see it."""
        if not self.takes_neighbour:
            return chosen
        best, least = np.int64(chosen), math.inf
        for node in self.seen_by.of(chosen):
            if self.values[node] < least:
                best, least = np.int64(node), self.values[node]
        return int(best)


def no_means(game: Game, takes_neighbour: bool = False) -> Means:
    count, seen_by = game.actions, in_neighbours(game.graph)
    return Means(takes_neighbour, seen_by, np.zeros(count), np.zeros(count), np.ones(count))


@compilable
class LeastIndex(NamedTuple):
    """Explores with chance `curiosity`/t, and else takes the least mean − √(`optimism` ln t/n)."""

    optimism: float
    curiosity: float
    exploration: Exploration
    means: Means
    widths: Floats
    """1/√n."""
    leader: Counts
    round: Counts

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        values, widths = self.means.values, self.widths
        bonus, leader, least = math.sqrt(self.optimism * math.log(t + 1)), 0, math.inf
        for node in range(len(values)):
            index = values[node] - bonus * widths[node]
            if index < least:
                leader, least = node, index
        leader = self.means.played_for(leader)
        self.leader[0], self.round[0] = leader, t + 1
        if self.curiosity and rng.random() * (t + 1) < self.curiosity:
            return self.exploration.pick(rng.random()), 1, True
        return leader, 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            node = seen[place]
            self.means.note_loss(node, sums[place])
            self.widths[node] = 1.0 / math.sqrt(self.means.counts[node])

    def chances(self, action: int, elapsed: int) -> Floats:
        greedy = certain(self.leader[0], len(self.widths))
        exploring = min(1.0, self.curiosity / self.round[0])
        return greedy + exploring * (self.exploration.mixed_into(greedy) - greedy)


def _starter(
    game: Game, plan: LearnerPlan, optimism: float, curiosity: float, takes_neighbour: bool
) -> Starter:
    exploration = exploration_for(game.graph, plan, float(curiosity > 0))
    return lambda rng: LeastIndex(
        optimism,
        curiosity,
        exploration,
        no_means(game, takes_neighbour),
        np.full(game.actions, _UNSEEN_WIDTH),
        counter(),
        counter(),
    )


@lru_cache(maxsize=1)  # Every run asks.
def _least_cover(graph: FeedbackGraph) -> tuple[Ints, Floats]:
    """The nodes and weights of least sum that put 1 or more on each node's in-neighbours."""
    from fbtool.solvers.cover.fractional import repeatable_cover

    cover = repeatable_cover(graph.sees).weights
    nodes = sorted(cover)
    return np.array(nodes), np.array([float(cover[node]) for node in nodes])


def _epsilon_greedy(game: Game, plan: LearnerPlan) -> Starter:
    nodes, z = _least_cover(game.graph)
    plan = replace(plan, exploration=nodes, exploration_weights=z / z.sum())
    curiosity = float(plan.parameters["c"] * z.sum() / plan.parameters["d"] ** 2)
    return _starter(game, plan, 0.0, curiosity, takes_neighbour=False)


_ucb = partial(_starter, optimism=2.0, curiosity=0.0)

UCB_N = Learner(
    "ucb-n",
    "UCB-N",
    partial(_ucb, takes_neighbour=False),
    need=needs.self_loops,
    source=Source(CARON),
    late_feedback=True,
    pseudo_regret=stationary.ucb_n,
    uncertain_edges=True,
)
UCB_MAXN = replace(
    UCB_N,
    name="ucb-maxn",
    title="UCB-MaxN",
    prepare=partial(_ucb, takes_neighbour=True),
    need=needs.observability,
    pseudo_regret=None,
)
EPSILON_GREEDY_LP = Learner(
    "epsilon-greedy-lp",
    "ε-greedy-LP",
    _epsilon_greedy,
    (Parameter("c", "amount of exploration", 1e-9, 1e9), Parameter("d", "least gap", 1e-9, 1)),
    needs.observability,
    defaults=lambda problem, horizon: {"c": 5.0, "d": 0.2},
    source=Source(BUCCAPATNAM),
    late_feedback=True,
    uncertain_edges=True,
)
