"""Uncertain edges in a simulation: a filter on the adversary's answers, and one before the learner.

A game on a sure graph has neither, so its loop is unchanged.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.graph import FeedbackGraph
from fbtool.learners.compilable import Counts, Nodes, compilable
from fbtool.learners.game import Player
from fbtool.learners.records import most_seen
from fbtool.sim.loop import Opponent
from fbtool.sparse import Floats, Mask

_NAN_OR_ZERO = (math.nan, 0.0)
"""Looked up and not branched on, since the processor cannot predict which edges are present."""


@compilable
class DrawnEdges(NamedTuple):
    """Draws the edges of each round, and passes on only the losses along those that are present."""

    opponent: Opponent
    stream: Generator
    starts: Counts
    probabilities: Floats
    is_uncertain: Mask
    """For each action, whether any of its edges is."""
    sightings: Floats
    """For each node that the action sees, the rounds of this hold in which it was seen."""

    def answer(
        self, action: int, t: int, most: int, seen: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        most = 1 if len(seen) and self.is_uncertain[action] else most
        rounds, work = self.opponent.answer(action, t, most, seen, sums, rng)
        first = self.starts[action]
        for place in range(len(seen)):
            # A sure edge takes a draw too, as a branch here would cost more.
            present = int(self.stream.random() < self.probabilities[first + place])
            self.sightings[place] += present * rounds
            sums[place] *= present
        return rounds, work + len(seen)

    def score(self, t: int, switches: int, rng: Generator) -> tuple[float, float, float]:
        return self.opponent.score(t, switches, rng)


@compilable
class MeanOfSightings(NamedTuple):
    """Shows a player each loss as if the rounds that saw it were typical, and NaN if none did."""

    player: Player
    sightings: Floats

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        return self.player.act(t, rng)

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            count, self.sightings[place] = self.sightings[place], 0.0
            sums[place] *= rounds / max(count, 1.0)
            sums[place] += _NAN_OR_ZERO[int(count > 0)]
        self.player.observe(rounds, seen, sums, rng)


def with_drawn_edges(
    player: Any, opponent: Opponent, graph: FeedbackGraph, stream: Generator
) -> tuple[Player, Opponent]:
    """Both sides of one run, with the graph's edges drawn from `stream` if any is uncertain."""
    if graph.probabilities is None:
        return player, opponent
    sightings, is_uncertain = np.zeros(most_seen(graph)), np.zeros(graph.node_count, dtype=bool)
    is_uncertain[graph.sees.entry_rows()[graph.probabilities < 1]] = True
    edges = graph.sees.starts, graph.probabilities, is_uncertain
    return MeanOfSightings(player, sightings), DrawnEdges(opponent, stream, *edges, sightings)
