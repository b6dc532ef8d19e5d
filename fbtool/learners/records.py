"""The record of a decision, from which a learner can learn at any later time.

A record is the action, the rounds for which it was held, and the learner's *notes*: the numbers
that its estimate will need and that change as it learns. Notes are one flat array, so that the
compiled simulator, the `Agent` and a saved file can all keep them without knowing the learner.

| place in the notes | holds |
|---|---|
| `PROBABILITY` | the chance that the action had to be drawn |
| 1 to 3 | whatever else the learner needs |
| `CHANCE + 2 * k` | the chance that the k-th node which the action sees had to be seen |
| `BASE + 2 * k` | that node's base: its estimated loss if it is not seen |
| the last n, where n nodes are seen | one more number for each, if the learner needs it |
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from fbtool.graph import FeedbackGraph
from fbtool.learners.compilable import Nodes, compilable
from fbtool.learners.game import Player
from fbtool.sparse import Floats

PROBABILITY, CHANCE, BASE = 0, 4, 5


def notes_length(seen_count: int) -> int:
    return CHANCE + 3 * seen_count


def most_seen(graph: FeedbackGraph) -> int:
    """The most losses that one action shows."""
    return int(graph.sees.lengths().max())


class RecordingPlayer(Protocol):
    """A `Player` whose `observe` is split in two, so that other decisions may come in between."""

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]: ...

    def note(self, action: int, seen: Nodes, notes: Floats) -> None:
        """Fill in the latest decision's notes. This is called once, before anything is learned."""

    def learn(self, rounds: int, seen: Nodes, sums: Floats, notes: Floats, rng: Generator) -> None:
        """As `observe`, for the decision with these notes. A loss that did not arrive is NaN."""


@compilable
class WithoutNotes(NamedTuple):
    """A player that needs no notes, as a `RecordingPlayer`. It is shown the losses that arrived."""

    player: Player
    arrived: Nodes
    sums: Floats
    expects_gaps: bool
    """Whether it is also told of a decision for which nothing arrived, as with uncertain edges."""

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        return self.player.act(t, rng)

    def note(self, action: int, seen: Nodes, notes: Floats) -> None:
        pass

    def learn(self, rounds: int, seen: Nodes, sums: Floats, notes: Floats, rng: Generator) -> None:
        count = 0
        for place in range(len(seen)):
            if not math.isnan(sums[place]):
                self.arrived[count], self.sums[count] = seen[place], sums[place]
                count += 1
        if count or not len(seen) or self.expects_gaps:
            self.player.observe(rounds, self.arrived[:count], self.sums, rng)


def recording(player: Any, graph: FeedbackGraph) -> RecordingPlayer:
    """The player itself if it takes notes, and otherwise an adapter around it."""
    if hasattr(player, "note"):
        return player
    size = most_seen(graph)
    return WithoutNotes(player, np.zeros(size, dtype=np.uint32), np.zeros(size), not graph.is_sure)
