"""Exponential weights with constant-time updates and draws."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.kernels import kernel
from fbtool.kernels.arrays import least_of
from fbtool.learners.compilable import Nodes, compilable
from fbtool.sparse import Floats

_GUIDES_PER_NODE = 4
_STALE_BELOW = 0.9


@compilable
class Weights(NamedTuple):
    """Weights only fall, so a draw from an older layout of them needs only a chance of rejection.

    `exponents` holds the truth. `values` is rebuilt from it whenever their total has fallen by a
    tenth, so an action whose weight has underflowed comes back when the others fall as far.
    """

    exponents: Floats
    values: Floats
    """Ends in an unused 0, which saved learners have too."""
    total: Floats
    marks: Floats
    """Where each node's stretch began at the last rebuild; then the total at that time."""
    guide: Nodes
    """The node at each of many evenly spaced points."""

    def lower(self, node: int, amount: float) -> None:
        """Multiply a weight by exp(−amount). Call `tidy` before the next draw."""
        self.exponents[node] += amount
        lost = self.values[node] * -math.expm1(-amount)
        self.values[node] -= lost
        self.total[0] -= lost

    def tidy(self) -> None:
        if self.total[0] < _STALE_BELOW * self.marks[len(self.exponents)]:
            _rebuild(self.exponents, self.values, self.total, self.marks, self.guide)

    def draw(self, rng: Generator) -> int:
        count = len(self.exponents)
        while True:
            chance = rng.random()
            point = chance * self.marks[count]
            node = int(self.guide[int(chance * len(self.guide))])
            while node + 1 < count and self.marks[node + 1] <= point:
                node += 1
            if point - self.marks[node] < self.values[node]:
                return node

    def shares(self) -> Floats:
        return np.asarray(self.values)[:-1] / self.total[0]


def equal_weights(count: int) -> Weights:
    values = np.ones(count + 1)
    values[count] = 0.0
    guide = np.arange(count, dtype=np.uint32).repeat(_GUIDES_PER_NODE)
    return Weights(np.zeros(count), values, np.array([float(count)]), np.arange(count + 1.0), guide)


def weights_from(exponents: Floats) -> Weights:
    weights = equal_weights(len(exponents))._replace(exponents=exponents)
    _rebuild(*weights)
    return weights


@kernel
def _rebuild(exponents: Floats, values: Floats, total: Floats, marks: Floats, guide: Nodes) -> None:
    count = len(exponents)
    least = least_of(exponents)
    for node in range(count):
        exponents[node] -= least
        values[node] = math.exp(-exponents[node])
        marks[node + 1] = marks[node] + values[node]
    total[0] = marks[count]
    spacing = marks[count] / len(guide)
    node = 0
    for place in range(len(guide)):
        while node + 1 < count and marks[node + 1] <= place * spacing:
            node += 1
        guide[place] = node
