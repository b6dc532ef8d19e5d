"""Rows of a table, drawn with replacement. A row stays whole, so actions keep their dependence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.kernels import inlined_kernel
from fbtool.kernels.arrays import least_of
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import binomial
from fbtool.sim.environments.shared_coins import random_word
from fbtool.sparse import Floats

_LONGEST_STRETCH = 1 << 14
_DRAWS_PER_BINOMIAL = 16
_SPARE_BITS = 11


@compilable
class DrawnRows(NamedTuple):
    distinct: Floats
    kinds: Nodes
    """For each row of the table, its place in `distinct`."""
    copies: Counts
    by_counts_from: int
    """From this length on, a hold draws how often each distinct row comes, and not each round."""
    uncounted: Counts
    """How often each distinct row has come since `totals` was brought up to date."""
    totals: Floats
    paid: Floats
    origin: Counts
    """The place in `random_word`'s sequence that decides the first round's row."""

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        for place in range(len(nodes)):
            sums[place] = 0.0
        if start == 0:
            self.origin[0] = int(rng.random() * 2**53) << 9
        if most < self.by_counts_from:
            rounds = min(most, _LONGEST_STRETCH)
            first, count, paid = self.origin[0] + start, len(self.kinds), 0.0
            for t in range(first, first + rounds):
                kind = self.kinds[int((random_word(t) >> _SPARE_BITS) * 2.0**-53 * count)]
                paid += _add(self, kind, 1, played, nodes, sums)
            self.paid[0] += paid
            return rounds, rounds * (3 + len(nodes))
        left, rows_left = most, len(self.kinds)
        for kind in range(len(self.copies)):
            times = binomial(left, self.copies[kind] / rows_left, rng)
            self.paid[0] += _add(self, kind, times, played, nodes, sums)
            left, rows_left = left - times, rows_left - self.copies[kind]
        return most, len(self.copies) * (40 + len(nodes))

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        totals = self.totals
        for kind in range(len(self.copies)):
            if self.uncounted[kind]:
                for node in range(len(totals)):
                    totals[node] += self.uncounted[kind] * self.distinct[kind, node]
                self.uncounted[kind] = 0
        return self.paid[0], self.paid[0], least_of(totals)


@inlined_kernel
def _add(rows: DrawnRows, kind: int, times: int, played: int, nodes: Nodes, sums: Floats) -> float:
    """Count a row so many times, and return what `played` loses by that."""
    rows.uncounted[kind] += times
    for place in range(len(nodes)):
        sums[place] += times * rows.distinct[kind, nodes[place]]
    return float(times * rows.distinct[kind, played])


@dataclass(frozen=True, eq=False)
class Resampled:
    """The user's own losses as a distribution: each round is any row, with equal chance."""

    distinct: Floats
    kinds: Nodes
    copies: Counts

    @classmethod
    def of(cls, table: Floats) -> "Resampled":
        distinct, kinds, copies = np.unique(table, axis=0, return_inverse=True, return_counts=True)
        return cls(np.ascontiguousarray(distinct), kinds.astype(np.uint32), copies.astype(np.int64))

    @property
    def means(self) -> Floats:
        return self.copies @ self.distinct / len(self.kinds)

    def start(self, actions: int, rounds: int, turn: int) -> DrawnRows:
        return DrawnRows(
            self.distinct,
            self.kinds,
            self.copies,
            _DRAWS_PER_BINOMIAL * len(self.copies),
            np.zeros_like(self.copies),
            np.zeros(actions),
            np.zeros(1),
            counter(),
        )

    def __str__(self) -> str:
        return "resampled table"
