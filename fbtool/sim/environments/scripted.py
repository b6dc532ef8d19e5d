"""Losses with no randomness: in each round one of two actions loses 1, and the other loses 0."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.sparse import Floats

_HEAD_START = 0.25
"""Alternating losses begin with (3/4, 1/4), so that the two totals are never tied."""


@compilable
class Scripted(NamedTuple):
    """The two actions of `pair` take turns to lose. Every other action always loses 1.

    Stretch i lasts until round `ends[i]`, and in it `pair[i % 2]` loses. After the last stretch
    they alternate in every round. While `recording`, the ends are written instead of read: a new
    stretch begins whenever the learner plays the action that is not losing.
    """

    pair: Counts
    ends: Counts
    recording: bool
    stretch: Counts
    totals: Floats
    paid: Floats

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        stretch, rounds = self.stretch[0], most
        if stretch < len(self.ends):
            winning = self.pair[(stretch + 1) % 2]
            stretch += int(played == winning if self.recording else start == self.ends[stretch])
            self.stretch[0] = stretch
        if stretch < len(self.ends):
            if self.recording:
                self.ends[stretch] = start + most
            rounds = min(most, self.ends[stretch] - start)
            first = float(rounds * (stretch % 2 == 0))
        else:
            even_rounds = (start + rounds + 1) // 2 - (start + 1) // 2
            first = even_rounds - _HEAD_START * (start == 0)
        self.totals[0] += first
        self.totals[1] += rounds - first
        self.paid[0] += self.loss_of(played, rounds, first)
        for place in range(len(nodes)):
            sums[place] = self.loss_of(nodes[place], rounds, first)
        return rounds, 2 * len(nodes)

    def loss_of(self, node: int, rounds: int, first: float) -> float:
        """Over `rounds` rounds in which the first of the pair loses `first`."""
        if node == self.pair[0]:
            return first
        return rounds - first if node == self.pair[1] else float(rounds)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        return self.paid[0], self.paid[0], min(self.totals[0], self.totals[1])


def scripted(pair: tuple[int, int], ends: Counts, recording: bool) -> Scripted:
    nodes = np.array(pair, dtype=np.int64)
    return Scripted(nodes, ends, recording, counter(), np.zeros(2), np.zeros(1))
