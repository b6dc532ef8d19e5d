"""Probing Hedge: holds one action a block, and once in each block reads every action's loss."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import FBTOOL, Source
from fbtool.errors import FbtoolError
from fbtool.learners import needs
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import FOREVER, uniform_below
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import BATCH, RATE, Parameter
from fbtool.learners.weights import Weights, equal_weights
from fbtool.sparse import Floats, Ints


@compilable
class ProbingHedge(NamedTuple):
    """The probes are one run of rounds, which starts at a uniform offset in a cycle of rounds.

    Without memory, a probe plays a member of a dominating set, and the cycle is the block.
    With memory, the probe of i plays i for m rounds and then an in-neighbour of i once, which shows
    f_t(i, …, i) under either feedback.
    """

    rate: float
    block: int
    blocks_end: int
    memory: int
    cycle: int
    """If this is m less than the block, the block's first m rounds only repeat its last m."""
    offsets: int
    """How many rounds of the cycle the run may start in."""
    sticky: bool
    """Keep the held action with the chance by which its weight has been multiplied."""
    readers: Nodes
    """The action that each probe reads with."""
    read_by: Nodes
    """For each node, the probe whose reading of it counts."""
    reading_chances: Floats
    """For each node, the chance that its reading arrives."""
    weights: Weights
    held: Counts
    redraw: Floats
    """The chance to draw the held action afresh for the next block."""
    offset: Counts
    probe: Counts

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        into, memory, probes = t % self.block, self.memory, len(self.readers)
        if into == 0:
            self.weights.tidy()
            if self.redraw[0] >= 1.0 or rng.random() < self.redraw[0]:
                self.held[0] = self.weights.draw(rng)
            self.redraw[0] = 0.0 if self.sticky else 1.0
            if t == self.blocks_end:
                return self.held[0], FOREVER, False
            self.offset[0] = uniform_below(self.offsets, rng)
        since, left = (into - self.offset[0]) % self.cycle, self.block - into
        if since >= probes * (memory + 1):
            return self.held[0], min(self.cycle - since, left), False
        # The held action's own probe comes first, so that its m rounds cost nothing.
        first = self.held[0] if self.cycle < self.block else 0
        probe = self.probe[0] = (first + since // (memory + 1)) % probes
        warming = memory - since % (memory + 1)
        if warming:
            return probe, min(warming, left), False
        return int(self.readers[probe]), 1, into >= memory

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            node = seen[place]
            amount = self.rate * sums[place] / self.reading_chances[node]
            if self.read_by[node] == self.probe[0]:
                self.weights.lower(node, amount)
                if self.sticky and node == self.held[0]:
                    self.redraw[0] = -math.expm1(-amount)


def probing_rounds(game: Game) -> int:
    """How many rounds of each block go to probes."""
    return game.actions * (game.memory + 1) if game.memory else len(game.dominating_set)


def prepare(game: Game, plan: LearnerPlan) -> Starter:
    block, probing = int(plan.parameters["tau"]), probing_rounds(game)
    if block < probing:
        raise FbtoolError(
            f"a block of probing Hedge needs at least {probing:,} rounds, for its probes"
        )
    readers, read_by = (part.astype(np.uint32) for part in _probes(game))
    chances = np.ones(game.actions)
    if not game.graph.is_sure:
        chances[:] = [*map(game.graph.probability, readers[read_by], range(game.actions))]
    wraps = plan.parameters.get("wrap") and block >= probing + game.memory
    cycle = block - game.memory if wraps else block
    return lambda rng: ProbingHedge(
        float(plan.parameters["eta"]),
        block,
        game.horizon - game.horizon % block,
        game.memory,
        cycle,
        cycle if wraps or not game.memory else block - probing + 1,
        bool(plan.parameters.get("sticky")) and not game.memory,
        readers,
        read_by,
        chances,
        equal_weights(game.actions),
        counter(),
        np.ones(1),
        counter(),
        counter(),
    )


def _probes(game: Game) -> tuple[Ints, Ints]:
    """Each probe's reader, and each node's probe."""
    graph, nodes = game.graph, np.arange(game.actions)
    if game.memory:
        # Each node takes its likeliest in-edge; its self-loop if it can, which saves a switch.
        sources, targets = graph.edge_arrays()
        order = np.lexsort((sources != targets, -graph.edge_probabilities(), targets))
        return sources[order[graph.seen_by.starts[:-1]]], nodes
    readers = np.array(game.dominating_set)
    seen_in = graph.sees.take_rows(readers).transposed()
    return readers, seen_in.indices[seen_in.starts[:-1]]


PROBING_HEDGE = Learner(
    "probing-hedge",
    "probing Hedge",
    prepare,
    (
        BATCH,
        RATE,
        Parameter("wrap", "choice to wrap the probes round the block", 0, 1, whole=True),
        Parameter("sticky", "choice to keep the held action", 0, 1, whole=True),
    ),
    needs.observability,
    source=Source(FBTOOL, "probing Hedge"),
    needs_horizon=True,
    uncertain_edges=True,
)
