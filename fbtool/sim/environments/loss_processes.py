"""The random and scripted processes behind the losses. Each is a `sources.LossProcess`."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.computed.coins import GROUP
from fbtool.learners.compilable import Counts, compilable
from fbtool.learners.draws import binomial, uniform_below
from fbtool.sim.environments.sources import LONGEST_STRETCH
from fbtool.solvers.bits import popcount
from fbtool.sparse import Floats

_HEAD_START = 0.25
"""Alternating losses begin with (3/4, 1/4), so that the two totals are never tied."""


@compilable
class Rows(NamedTuple):
    """A table of losses, a row a round."""

    table: Floats

    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        for t in range(start, start + most):
            for node in range(self.table.shape[1]):
                losses[node] += self.table[t, node]
        return most, most * len(losses)


@compilable
class DrawnRows(NamedTuple):
    """Rows of a table, drawn with replacement. A row stays whole, so actions stay dependent."""

    table: Floats
    by_counts_from: int
    """From this length on, a hold draws how often each row comes, and not each round."""

    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        count = len(self.table)
        if most < self.by_counts_from:
            rounds = min(most, LONGEST_STRETCH)
            for _ in range(rounds):
                self.add_row(uniform_below(count, rng), 1, losses)
            return rounds, rounds * (3 + len(losses))
        left = most
        for row in range(count):  # One multinomial draw, as a binomial for each row in turn.
            times = binomial(left, 1 / (count - row), rng)
            self.add_row(row, times, losses)
            left -= times
        return most, count * (40 + len(losses))

    def add_row(self, row: int, times: int, losses: Floats) -> None:
        for node in range(self.table.shape[1]):
            losses[node] += times * self.table[row, node]


@compilable
class ClippedNormals(NamedTuple):
    """Independent normal losses. A draw past 0 or 1 is set to that end."""

    centres: Floats
    deviation: float

    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        if not self.deviation:
            for node in range(len(self.centres)):
                losses[node] = most * self.centres[node]
            return most, len(losses)
        rounds = min(most, LONGEST_STRETCH)
        for _ in range(rounds):
            for node in range(len(self.centres)):
                loss = self.centres[node] + self.deviation * rng.standard_normal()
                losses[node] += min(max(loss, 0.0), 1.0)
        return rounds, 5 * rounds * len(losses)


@compilable
class Walk(NamedTuple):
    """Algorithm 5: clip(W_t + 1/2) in the first column, and with `shift` added in the second."""

    sigma: float
    shift: float
    ancestors: Floats
    """W at t and its ancestors, by bit count: clearing t's lowest bit gives its parent."""

    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        plain = shifted = 0.0
        for t in range(start + 1, start + most + 1):
            depth = popcount(np.uint64(t))
            walk = self.ancestors[depth - 1] + self.sigma * rng.standard_normal()
            self.ancestors[depth] = walk
            plain += min(max(walk + 0.5, 0.0), 1.0)
            shifted += min(max(walk + 0.5 + self.shift, 0.0), 1.0)
        losses[0], losses[1] = plain, shifted
        return most, 7 * most


@compilable
class ExclusiveCoins(NamedTuple):
    """Coins of which at most one loses in a round. Their means change by stages, as in `Coins`."""

    levels: Floats
    ends: Counts
    stage: Counts

    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        self.stage[0] += int(start == self.ends[self.stage[0]])
        rounds, count = min(most, self.ends[self.stage[0]] - start), self.levels.shape[1]
        left, chance_left = rounds, 1.0
        for coin in range(count):  # One multinomial draw, as a binomial for each coin in turn.
            chance = self.levels[self.stage[0], coin]
            losses[coin] = lost = binomial(left, chance / chance_left, rng)
            left, chance_left = left - lost, chance_left - chance
        return rounds, count * (8 if rounds == 1 else 40)


@compilable
class OpposedCoins(NamedTuple):
    """Fair coins. Nodes 2i and 2i + 1 are opposed, and in each four so are the pairs' leaders."""

    totals: Floats

    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        totals, loss = self.totals, 0
        for _ in range(most):
            for first in range(0, len(totals), 2):
                loss = 1 - loss if first % GROUP else int(rng.random() < 0.5)
                if first + 1 == len(totals):
                    losses[first] += loss
                else:
                    second = first + 1
                    behind = int(totals[second] + losses[second] < totals[first] + losses[first])
                    losses[first + behind] += loss
                    losses[second - behind] += 1 - loss
        for node in range(len(totals)):
            totals[node] += losses[node]
        return most, 2 * most * len(totals)


@compilable
class Scripted(NamedTuple):
    """Two columns take turns to lose 1, with no randomness. The other one loses 0.

    Stretch i lasts until round `ends[i]`, and in it column i % 2 loses. After the last stretch
    they alternate in every round. While `recording`, the ends are written instead of read: a new
    stretch begins whenever the learner plays the column that is not losing.
    """

    ends: Counts
    recording: bool
    stretch: Counts

    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        stretch, rounds = self.stretch[0], most
        if stretch < len(self.ends):
            winning = (stretch + 1) % 2
            stretch += int(played == winning if self.recording else start == self.ends[stretch])
            self.stretch[0] = stretch
        if stretch < len(self.ends):
            if self.recording:
                self.ends[stretch] = start + most
            rounds = min(most, self.ends[stretch] - start)
            losses[stretch % 2] = rounds
        else:
            even_rounds = (start + rounds + 1) // 2 - (start + 1) // 2
            losses[0] = even_rounds - _HEAD_START * (start == 0)
            losses[1] = rounds - losses[0]
        return rounds, 0


@compilable
class Ambush(NamedTuple):
    """The first column loses 1 if it was played in the last `window` rounds, and otherwise 0.

    The second has the opposite loss. A round's losses depend on earlier rounds only, and regret is
    counted on the losses that really occurred.
    """

    window: int
    guarded_until: Counts
    """The first round in which the first column loses 0 again, unless it is played before then."""

    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        guarded = min(max(self.guarded_until[0] - start, 0), most)
        if played == 0:
            guarded = most - int(guarded == 0)
            self.guarded_until[0] = start + most + self.window
        losses[0], losses[1] = guarded, most - guarded
        return most, 0
