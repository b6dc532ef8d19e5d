"""Centred exponential weights, and its batched form. The manual's page on it has the proofs.

A seen loss ℓ is estimated as b + (ℓ − b)/P and an unseen one as b, where P is the chance to be
seen and b, the node's base, depends on P. So every weight moves in every round, by the drift
η(b − z) against a common centre z. Refreshing all of them costs O(E). With slack, that happens only
now and then, and in between a round touches just the nodes seen and the nodes that those see.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import FBTOOL, Source
from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.kernels import inlined_kernel
from fbtool.learners import needs
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import certain
from fbtool.learners.exploration import Exploration, exploration_for
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.neighbours import Neighbours, in_neighbours, out_neighbours
from fbtool.learners.parameters import BATCH, FAINT, RATE, SPLIT, Parameter, exploration_rate
from fbtool.learners.records import BASE, CHANCE, PROBABILITY
from fbtool.learners.weights import UNDERFLOW
from fbtool.sparse import Floats

_LEAST_CHANCE = 1e-280
_OWN_PLACE = 3
"""In the notes: where the action itself stands among the nodes that it sees."""
_REFRESH_WORK = 20
"""For each node, whose weight and base take an exponential or two."""


@inlined_kernel
def base(y: float) -> float:
    """b(y) = ln(y / (1 − exp(−y))) / y, which falls from 1/2 to 0."""
    if y < 0.25:
        return 0.5 - y * (1 / 24 - y * y * (1 / 2880 - y * y * (1 / 181440)))
    return math.log(y if y > 40 else y / -math.expm1(-y)) / y


@inlined_kernel
def heavy_node(loopless: Nodes, weights: Floats, total: float) -> int:
    """The one of these nodes that holds over 2/3 of the total weight, or −1 if none does."""
    for node in loopless:
        if 3.0 * weights[node] > 2.0 * total:
            return int(node)
    return -1


def loopless_nodes(graph: FeedbackGraph, parameters: Mapping[str, float]) -> Nodes:
    """The nodes that can be the `heavy_node`. There are none unless the tuning has a `split`."""
    is_loopless = graph.loop_probabilities <= parameters.get("faint", 0)
    return np.flatnonzero(is_loopless & ("split" in parameters)).astype(np.uint32)


@compilable
class Centred(NamedTuple):
    rate: float
    centre: float
    batch: int
    exploration: Exploration
    period: int
    """The most rounds from one refresh to the next."""
    band: float
    """The factor by which the total weight may move between refreshes."""
    split: float
    loopless: Nodes
    """The nodes whose estimate becomes the shift while they hold over 2/3 of the weight."""
    sees: Neighbours
    seen_by: Neighbours
    exponents: Floats
    """A node's true exponent is this, plus its drift for `age` rounds."""
    tree: Floats
    """The weights played, from place K on. Each earlier place i sums places 2i and 2i + 1."""
    watched: Floats
    """The weight of each node's in-neighbours, each times its edge's probability."""
    bases: Floats
    ceiling: Floats
    """The total weight that the bases were set for; the true total is no more."""
    age: Counts
    """The rounds since the last refresh."""
    stale: Counts

    @property
    def step_work(self) -> int:
        return (_REFRESH_WORK * len(self.bases) + len(self.seen_by.nodes)) // self.period

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        if self.stale[0]:
            self.refresh()
        point, exploring = rng.random(), self.exploration.rate
        if point < exploring:
            return self.exploration.pick(point), self.batch, True
        tree, count, place = self.tree, len(self.bases), 1
        point = (point - exploring) / (1.0 - exploring) * tree[1]
        while place < count:
            place += place
            left = tree[place]
            if point >= left:
                point -= left
                place += 1
        return place - count, self.batch, True

    def note(self, action: int, seen: Nodes, notes: Floats) -> None:
        """Every node is charged its base now, by one more round of drift; `learn` adds the rest."""
        bases, watched, shown = self.bases, self.watched, self.exploration.shown
        scale = (1.0 - self.exploration.rate) / self.tree[1]
        drawn = scale * self.tree[len(bases) + action]
        notes[PROBABILITY] = drawn + self.exploration.played[action]
        for place in range(len(seen)):
            node = seen[place]
            notes[CHANCE + 2 * place] = scale * watched[node] + shown[node] + _LEAST_CHANCE
            notes[BASE + 2 * place] = bases[node]
        self.age[0] += 1
        if self.age[0] >= self.period:
            self.stale[0] = 1

    def learn(self, rounds: int, seen: Nodes, sums: Floats, notes: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            loss, chance = sums[place] / rounds, notes[CHANCE + 2 * place]
            if not math.isnan(loss):
                self.exponents[seen[place]] += self.rate * (loss - notes[BASE + 2 * place]) / chance
        if not self.stale[0] and not self.reweigh(seen, self.age[0]):
            self.stale[0] = 1

    def reweigh(self, seen: Nodes, age: int) -> bool:
        """Bring the seen nodes' weights up to date; return whether the total is within its band."""
        exponents, bases, watched, tree = self.exponents, self.bases, self.watched, self.tree
        centre, drift, ceiling = self.centre, self.rate * age, self.ceiling[0]
        scale, step = (1.0 - self.exploration.rate) / ceiling, 2.0 * centre * self.rate
        for node in seen:
            place = len(bases) + int(node)
            change = math.exp(drift * (centre - bases[node]) - exponents[node]) - tree[place]
            while place:
                tree[place] += change
                place >>= 1
            for edge in range(self.sees.starts[node], self.sees.starts[node + 1]):
                other, part = self.sees.nodes[edge], self.sees.edge_chance(edge)
                weight = watched[other] = max(watched[other] + change * part, 0.0)
                chance = scale * weight + self.exploration.shown[other] + _LEAST_CHANCE
                new = 2.0 * centre * base(step / chance)
                exponents[other] += drift * (bases[other] - new)
                bases[other] = new
        return bool(tree[1] <= ceiling <= tree[1] * self.band * self.band)

    def refresh(self) -> None:
        """Settle every drift, and set every base for the weights that result."""
        exponents, bases, tree, count = self.exponents, self.bases, self.tree, len(self.bases)
        centre, drift, least = self.centre, self.rate * self.age[0], math.inf
        for node in range(count):
            exponent = exponents[node] = exponents[node] + drift * (bases[node] - centre)
            if exponent < least:
                least = exponent
        for node in range(count):
            exponent = exponents[node] = exponents[node] - least
            tree[count + node] = math.exp(-exponent) if exponent < UNDERFLOW else 0.0
        for place in range(count - 1, 0, -1):
            tree[place] = tree[2 * place] + tree[2 * place + 1]
        weights = tree[count:]
        heavy = heavy_node(self.loopless, weights, tree[1])
        self.age[0], self.stale[0], self.ceiling[0] = 0, 0, tree[1] * self.band
        scale = (1.0 - self.exploration.rate) / self.ceiling[0]
        step = 2.0 * centre * self.rate / (1.0 if heavy < 0 else self.split)
        for node in range(count):
            weight = self.watched[node] = self.seen_by.weight_around(node, weights)
            chance = scale * weight + self.exploration.shown[node] + _LEAST_CHANCE
            if node == heavy:
                bases[node] = 1.0 - base(self.rate / (1.0 - self.split) / chance)
            else:
                bases[node] = 2.0 * centre * base(step / chance)

    def chances(self, action: int, elapsed: int) -> Floats:
        count = len(self.bases)
        if elapsed:
            return certain(action, count)
        return self.exploration.mixed_into(np.maximum(self.tree[count:], 0.0) / self.tree[1])


@compilable
class OwnLoss(NamedTuple):
    """Against memory m: shows a learner its own loss alone, and only from m rounds into a batch."""

    learner: Any
    """A `RecordingPlayer` that holds each action for one batch."""
    batch: int
    memory: int
    action: Counts
    settled: Counts
    """Whether the hold under way is the watched part of a batch."""

    @property
    def step_work(self) -> int:
        return self.learner.step_work // 2  # A batch is two steps.

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        self.settled[0] = int(t % self.batch > 0)
        if self.settled[0]:
            return self.action[0], self.batch - self.memory, True
        self.action[0] = self.learner.act(t, rng)[0]
        return self.action[0], self.memory, False

    def note(self, action: int, seen: Nodes, notes: Floats) -> None:
        place = 0
        while seen[place] != action:
            place += 1
        self.learner.note(action, seen[place : place + 1], notes)
        notes[PROBABILITY], notes[_OWN_PLACE] = 1.0, place

    def learn(self, rounds: int, seen: Nodes, sums: Floats, notes: Floats, rng: Generator) -> None:
        place = int(notes[_OWN_PLACE])
        self.learner.learn(rounds, seen[place : place + 1], sums[place : place + 1], notes, rng)

    def chances(self, action: int, elapsed: int) -> Floats:
        return self.learner.chances(action, elapsed + self.settled[0])


def prepare(game: Game, plan: LearnerPlan) -> Callable[[Generator], Centred]:
    graph, count, given = game.graph, game.actions, plan.parameters
    rate, shifts = float(given["eta"]), "split" in given
    slack = given.get("slack", 0.0) if not shifts and _local_rounds_pay(graph) else 0.0
    shared = (
        rate,
        float(given.get("centre", 0.5)),
        int(given.get("tau", 1)),
        exploration_for(graph, plan, given["g"]),
        1 + int(min(2 * slack / rate, 1e9)),
        math.exp(slack),
        float(given.get("split", 0.5)),
        loopless_nodes(graph, given),
        out_neighbours(graph),
        in_neighbours(graph),
    )
    return lambda rng: Centred(
        *shared,
        exponents=np.zeros(count),
        tree=np.zeros(2 * count),
        watched=np.zeros(count),
        bases=np.zeros(count),
        ceiling=np.zeros(1),
        age=counter(),
        stale=counter(1),
    )


def prepare_batched(
    game: Game, plan: LearnerPlan, inner: Callable[[Game, LearnerPlan], Starter] = prepare
) -> Starter:
    """`inner` on batches. Against memory on a looped graph, it sees only its own loss."""
    graph, batch = game.graph, int(plan.parameters["tau"])
    if not (game.memory and graph.looped.all()):
        return inner(replace(game, graph=graph.held_for(batch)), plan)
    if batch <= game.memory:
        raise FbtoolError(f"a batch needs more rounds than the memory, which is {game.memory:,}")
    nodes = np.arange(game.actions)
    loops = FeedbackGraph(nodes, nodes, nodes, graph.loop_probabilities)
    start = inner(replace(game, graph=loops.held_for(batch - game.memory)), plan)
    return lambda rng: OwnLoss(start(rng), batch, game.memory, counter(), counter())


def _local_rounds_pay(graph: FeedbackGraph) -> bool:
    """Whether a typical round has fewer paths of two edges to follow than a refresh has work."""
    paths = graph.in_degrees @ graph.sees.lengths() / graph.node_count
    return bool(paths < graph.node_count + graph.edge_count / 10)


_PARAMETERS = (
    RATE,
    exploration_rate("g", least=0),
    Parameter("centre", "centre", 1e-3, 0.5),
    SPLIT,
    FAINT,
    Parameter("slack", "slack", 0, 1),
)

CENTRED = Learner(
    "centred",
    "centred exponential weights",
    prepare,
    _PARAMETERS,
    needs.observability,
    source=Source(FBTOOL, "centred exponential weights"),
    late_feedback=True,
    regret_per_drop=1,
    uncertain_edges=True,
)
BATCHED_CENTRED = replace(
    CENTRED,
    name="batched-centred",
    title="batched centred exponential weights",
    prepare=prepare_batched,
    parameters=(BATCH, *_PARAMETERS),
    source=Source(FBTOOL, "batched centred exponential weights"),
    regret_per_drop=2,
)
