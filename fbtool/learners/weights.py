"""Exponential weights: computed afresh by `softmax`, or changed one at a time as `Weights`."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.kernels import kernel
from fbtool.kernels.arrays import first_above, least_of, sum_of
from fbtool.learners.compilable import compilable
from fbtool.sparse import Floats

UNDERFLOW = 600.0
"""Weights below exp(−this) would soon be denormal numbers, on which arithmetic is slow."""
_STALE_BELOW = 0.9


@kernel
def softmax(losses: Floats, rate: float, shares: Floats) -> None:
    """Set `shares` to the distribution that is in proportion to exp(−rate × loss)."""
    for node in range(len(losses)):
        shares[node] = rate * losses[node]
    least = least_of(shares)
    for node in range(len(shares)):
        shares[node] = _quick_exp(least - shares[node])
    scale = 1.0 / sum_of(shares)
    for node in range(len(shares)):
        shares[node] *= scale


@kernel
def _quick_exp(y: float) -> float:
    """exp(y) within 10⁻¹² for y ≤ 0, as exp(y/1024)^1024 with a Taylor series for the base.

    Unlike `math.exp` it runs on vector units, which makes Exp3-IX 1.5 times as fast at K = 100.
    """
    x = (y if y > -UNDERFLOW else -UNDERFLOW) / 1024
    tail = 1 / 24 + x * (1 / 120 + x * (1 / 720))
    result = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * tail)))
    for _ in range(10):
        result *= result
    return result


@compilable
class Weights(NamedTuple):
    """Weights only fall, so a draw from an older layout of them needs only a chance of rejection.

    `exponents` holds the truth. `values` is rebuilt from it whenever their total has fallen by a
    tenth, so an action whose weight has underflowed comes back when the others fall as far.
    """

    exponents: Floats
    values: Floats
    total: Floats
    marks: Floats
    """Where each node's stretch began at the last rebuild; then the total at that time."""

    def lower(self, node: int, amount: float) -> None:
        """Multiply a weight by exp(−amount). Call `tidy` before the next draw."""
        self.exponents[node] += amount
        lost = self.values[node] * -math.expm1(-amount)
        self.values[node] -= lost
        self.total[0] -= lost

    def tidy(self) -> None:
        count = len(self.values)
        if self.total[0] < _STALE_BELOW * self.marks[count]:
            least = least_of(self.exponents)
            for node in range(count):
                self.exponents[node] -= least
                self.values[node] = math.exp(-self.exponents[node])
                self.marks[node + 1] = self.marks[node] + self.values[node]
            self.total[0] = self.marks[count]

    def draw(self, rng: Generator) -> int:
        count = len(self.values)
        while True:
            point = rng.random() * self.marks[count]
            node = first_above(self.marks, point, 1, count) - 1
            if point - self.marks[node] < self.values[node]:
                return node

    def shares(self) -> Floats:
        return np.asarray(self.values) / self.total[0]


def equal_weights(count: int) -> Weights:
    return Weights(np.zeros(count), np.ones(count), np.array([count * 1.0]), np.arange(count + 1.0))
