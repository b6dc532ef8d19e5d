"""Losses that react to the learner's past choices, as fraud moves away from where it is checked."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.sparse import Floats, Ints

_WINDOW_PER_ROOT = 1.5
"""Exponential weights tries a poor action about once in √T rounds, so the window is that long."""


@compilable
class Ambush(NamedTuple):
    """The bait loses 1 if it was played in the last `window` rounds, and otherwise 0.

    Its partner has the opposite loss, and every other action always loses 1. A round's losses
    depend on earlier rounds only, and regret is counted on the losses that really occurred.
    """

    bait: int
    partner: int
    window: int
    guarded_until: Counts
    """The first round in which the bait loses 0 again, unless it is played before then."""
    totals: Floats
    """The losses so far of the bait, of its partner and of the learner."""

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        guarded = min(max(self.guarded_until[0] - start, 0), most)
        if played == self.bait:
            guarded = most - int(guarded == 0)
            self.guarded_until[0] = start + most + self.window
        self.totals[0] += guarded
        self.totals[1] += most - guarded
        self.totals[2] += self.loss_of(played, most, guarded)
        for place in range(len(nodes)):
            sums[place] = self.loss_of(nodes[place], most, guarded)
        return most, 2 * len(nodes)

    def loss_of(self, node: int, rounds: int, first: float) -> float:
        """Over `rounds` rounds in which the bait loses `first`."""
        if node == self.bait:
            return first
        return rounds - first if node == self.partner else float(rounds)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        return self.totals[2], self.totals[2], min(self.totals[0], self.totals[1])


@dataclass(frozen=True, eq=False)
class Reacting:
    """An `Ambush` on two of the candidates, which change from run to run."""

    candidates: Ints

    @staticmethod
    def window(rounds: int) -> int:
        return math.ceil(_WINDOW_PER_ROOT * math.sqrt(rounds))

    def start(self, actions: int, rounds: int, turn: int) -> Ambush:
        bait, partner = (self.candidates[(turn + step) % len(self.candidates)] for step in (0, 1))
        return Ambush(int(bait), int(partner), self.window(rounds), counter(), np.zeros(3))

    def __str__(self) -> str:
        return "reacting"
