"""The user's means with Gaussian noise, or with none. A draw past 0 or 1 is set to that end."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.noise import Noise
from fbtool.kernels.arrays import least_of
from fbtool.learners.compilable import Nodes, compilable
from fbtool.sparse import Floats

_LONGEST_STRETCH = 1024


@compilable
class ClippedNormals(NamedTuple):
    """Every action's loss is drawn in every round, so all learners meet the same losses."""

    centres: Floats
    deviation: float
    stretch: Floats
    totals: Floats
    paid: Floats

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        centres, stretch = self.centres, self.stretch
        rounds = min(most, _LONGEST_STRETCH) if self.deviation else most
        drawn = rounds if self.deviation else 0
        for node in range(len(centres)):
            stretch[node] = (rounds - drawn) * centres[node]
        for _ in range(drawn):
            for node in range(len(centres)):
                loss = centres[node] + self.deviation * rng.standard_normal()
                stretch[node] += min(max(loss, 0.0), 1.0)
        for node in range(len(centres)):
            self.totals[node] += stretch[node]
        self.paid[0] += stretch[played]
        for place in range(len(nodes)):
            sums[place] = stretch[nodes[place]]
        return rounds, (1 + 5 * drawn) * len(centres)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        return self.paid[0], self.paid[0], least_of(self.totals)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """Independent losses around the user's own means. A deviation of 0 makes them constant."""

    centres: Floats
    deviation: float

    @cached_property
    def means(self) -> Floats:
        return Noise(self.deviation).means(self.centres)

    def start(self, actions: int, rounds: int, turn: int) -> ClippedNormals:
        blanks = np.zeros(actions), np.zeros(actions), np.zeros(1)
        return ClippedNormals(self.centres, self.deviation, *blanks)

    def __str__(self) -> str:
        return "gaussian" if self.deviation else "constant"
