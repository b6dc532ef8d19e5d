"""Probing Hedge: holds one action a block, and once in each block reads every action's loss."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds import sources
from fbtool.bounds.sources import Source
from fbtool.errors import FbtoolError
from fbtool.learners import needs
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import FOREVER, uniform_below
from fbtool.learners.game import Game, Plan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import BATCH, RATE
from fbtool.learners.weights import Weights, equal_weights
from fbtool.sparse import Floats, Ints


@compilable
class ProbingHedge(NamedTuple):
    """The probes are one run of rounds, which starts at a uniform offset in the block.

    Without memory, a probe plays a member of a dominating set, and the run wraps round the block.
    With memory, probe i plays i for m rounds and then an in-neighbour of i once, which shows
    f_t(i, …, i) under either feedback.
    """

    rate: float
    block: int
    blocks_end: int
    memory: int
    offsets: int
    """How many rounds of a block the run may start in."""
    readers: Nodes
    """The action that each probe reads with."""
    read_by: Nodes
    """For each node, the probe whose reading of it counts."""
    weights: Weights
    held: Counts
    offset: Counts
    probe: Counts

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        into = t % self.block
        if into == 0:
            self.weights.tidy()
            self.held[0] = self.weights.draw(rng)
            if t == self.blocks_end:
                return self.held[0], FOREVER, False
            self.offset[0] = uniform_below(self.offsets, rng)
        since = (into - self.offset[0]) % self.block
        probe = self.probe[0] = since // (self.memory + 1)
        if probe >= len(self.readers):
            return self.held[0], self.block - max(since, into), False
        if since % (self.memory + 1) < self.memory:
            return probe, self.memory, False
        return int(self.readers[probe]), 1, True

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            if self.read_by[seen[place]] == self.probe[0]:
                self.weights.lower(seen[place], self.rate * sums[place])


def probing_rounds(game: Game) -> int:
    """How many rounds of each block go to probes."""
    return game.actions * (game.memory + 1) if game.memory else len(game.dominating_set)


def prepare(game: Game, plan: Plan) -> Starter:
    block, probing = int(plan.parameters["tau"]), probing_rounds(game)
    if block < probing:
        raise FbtoolError(
            f"a block of probing Hedge needs at least {probing:,} rounds, for its probes"
        )
    readers, read_by = (part.astype(np.uint32) for part in _probes(game))
    return lambda rng: ProbingHedge(
        float(plan.parameters["eta"]),
        block,
        game.horizon - game.horizon % block,
        game.memory,
        block - probing + 1 if game.memory else block,
        readers,
        read_by,
        equal_weights(game.actions),
        counter(),
        counter(),
        counter(),
    )


def _probes(game: Game) -> tuple[Ints, Ints]:
    """Each probe's reader, and each node's probe."""
    graph, nodes = game.graph, np.arange(game.actions)
    if game.memory:
        # A looped node reads itself, which saves a switch.
        others = graph.seen_by.indices[graph.seen_by.starts[:-1]]
        return np.where(graph.looped, nodes, others), nodes
    readers = np.array(game.dominating_set)
    seen_in = graph.sees.take_rows(readers).transposed()
    return readers, seen_in.indices[seen_in.starts[:-1]]


PROBING_HEDGE = Learner(
    "probing-hedge",
    "probing Hedge",
    prepare,
    (BATCH, RATE),
    needs.observability,
    source=Source(sources.FBTOOL, "probing Hedge"),
    needs_horizon=True,
)
