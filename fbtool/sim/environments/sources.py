"""Oblivious losses, drawn only as far as the game needs them.

A source is asked for each stretch of rounds once, in order, counting from 0:

- `reveal(start, most, played, nodes, sums, rng)` covers up to `most` rounds in which the learner
  pays for `played`. It writes each node's summed loss, and returns the rounds covered and the work.
- `settle(end, rng)` returns, up to `end`: the learner's loss, that loss with each round's draw
  replaced by its mean, and the least loss of any one action.

Work is counted in units of a nanosecond or two of compiled code.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.computed.coins import GROUP
from fbtool.kernels import kernel
from fbtool.kernels.arrays import least_of
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import FOREVER, binomial, binomial_law
from fbtool.learners.weights import Weights
from fbtool.sim.environments.noisy import ClippedNormals
from fbtool.sim.environments.reacting import Ambush
from fbtool.sim.environments.resampling import DrawnRows
from fbtool.sim.environments.scripted import Scripted
from fbtool.sim.environments.shared_coins import SharedCoins
from fbtool.solvers.bits import popcount
from fbtool.sparse import Floats, Ints

_LONGEST_STRETCH = 1024
_SUM, _DRAWN, _OWED = range(3)
_PLAIN, _SHIFTED, _OUTSIDE = range(3)


@compilable
class Coins(NamedTuple):
    """Independent losses of 0 or 1, whose means change to `later_means` at round `change`.

    Whatever nobody has observed is drawn in `settle`, as one binomial: exact in distribution.
    """

    means: Floats
    later_means: Floats
    change: int
    tallies: Counts
    """A row a node: its loss so far, the rounds that covers, and unseen rounds played on it."""
    paid: Counts
    mean_paid: Floats
    odds: Floats
    by_odds: Counts
    """While this is set, `mean_paid` averages over `odds` in place of the action played."""
    law: Weights
    """The sum over the usual hold, on a coin of mean `law_mean`."""
    law_mean: float

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        if start == self.change:
            _draw_unseen(self.means, self.tallies, self.paid, start, rng)
            for node in range(len(self.means)):
                self.means[node] = self.later_means[node]
        rounds = min(most, self.change - start) if start < self.change else most
        paid, unseen = 0, rounds
        for place in range(len(nodes)):
            chance = self.means[nodes[place]]
            if rounds == 1:
                sums[place] = rng.random() < chance
            elif rounds + 1 == len(self.law.exponents) and chance == self.law_mean:
                sums[place] = self.law.draw(rng)
            else:
                sums[place] = binomial(rounds, chance, rng)
        for place in range(len(nodes)):
            seen, loss = nodes[place], int(sums[place])
            self.tallies[seen, _SUM] += loss
            self.tallies[seen, _DRAWN] += rounds
            own = int(seen == played)
            paid += own * loss
            unseen -= own * rounds
        self.paid[0] += paid
        self.tallies[played, _OWED] += unseen
        mean = _average(self.means, self.odds) if self.by_odds[0] else self.means[played]
        self.mean_paid[0] += rounds * mean
        return rounds, len(nodes) * (2 if rounds == 1 else 12 if rounds <= 64 else 40)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        least = _draw_unseen(self.means, self.tallies, self.paid, end, rng)
        return float(self.paid[0]), self.mean_paid[0], float(least)


def coins(means: Floats, later_means: Floats | None = None, change: int = -1) -> Coins:
    later = means if later_means is None else later_means
    tallies = np.zeros((len(means), 3), dtype=np.int64)
    law = binomial_law(1, 0.5)
    return Coins(
        means.copy(), later, change, tallies, counter(), np.zeros(1), later, counter(), law, 0.5
    )


def with_usual_hold(source: Coins, rounds: int) -> Coins:
    """The same coins, with a table for the sum of so many tosses of the one that is not fair.

    A round of a batched learner then takes 1.4 to 2.4 times less time.
    """
    biased = source.means[(source.means > 0) & (source.means < 1) & (source.means != 0.5)]
    mean = float(biased[0]) if len(biased) else 0.5
    return source._replace(law=binomial_law(rounds, mean), law_mean=mean)


@kernel
def _average(means: Floats, odds: Floats) -> float:
    weighted = total = 0.0
    for node in range(len(means)):
        weighted += odds[node] * means[node]
        total += odds[node]
    return weighted / total


@kernel
def _draw_unseen(means: Floats, tallies: Counts, paid: Counts, end: int, rng: Generator) -> int:
    least = end
    for node in range(len(means)):
        owed = tallies[node, _OWED]
        own = binomial(owed, means[node], rng)
        paid[0] += own
        tallies[node, _SUM] += own + binomial(end - tallies[node, _DRAWN] - owed, means[node], rng)
        tallies[node, _DRAWN] = end
        tallies[node, _OWED] = 0
        least = min(least, tallies[node, _SUM])
    return least


@compilable
class Walk(NamedTuple):
    """Algorithm 5: clip(W_t + 1/2) on the arms, with `shift` added on one, and 1 on other nodes."""

    sigma: float
    shift: float
    roles: Nodes
    ancestors: Floats
    """W at t and its ancestors, by bit count: clearing t's lowest bit gives its parent."""
    stretch: Floats
    totals: Floats
    paid: Floats

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        rounds = min(most, _LONGEST_STRETCH)
        plain = shifted = 0.0
        for t in range(start + 1, start + rounds + 1):
            depth = popcount(np.uint64(t))
            walk = self.ancestors[depth - 1] + self.sigma * rng.standard_normal()
            self.ancestors[depth] = walk
            plain += min(max(walk + 0.5, 0.0), 1.0)
            shifted += min(max(walk + 0.5 + self.shift, 0.0), 1.0)
        self.stretch[_PLAIN] = plain
        self.stretch[_SHIFTED] = shifted
        self.stretch[_OUTSIDE] = rounds
        self.totals[_PLAIN] += plain
        self.totals[_SHIFTED] += shifted
        self.paid[0] += self.stretch[self.roles[played]]
        for place in range(len(nodes)):
            sums[place] = self.stretch[self.roles[nodes[place]]]
        return rounds, 7 * rounds + len(nodes)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        return self.paid[0], self.paid[0], min(self.totals[_PLAIN], self.totals[_SHIFTED])


def walk(node_count: int, arms: Ints, shifted: int, shift: float, sigma: float) -> Walk:
    roles = np.full(node_count, _OUTSIDE, dtype=np.uint32)
    roles[arms] = _PLAIN
    roles[shifted] = _SHIFTED
    return Walk(sigma, shift, roles, np.zeros(65), np.zeros(3), np.zeros(2), np.zeros(1))


@compilable
class Rows(NamedTuple):
    """A table of losses, a row a round."""

    table: Floats
    stretch: Floats
    totals: Floats
    paid: Floats

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        rounds = min(most, _LONGEST_STRETCH)
        for node in range(len(self.totals)):
            self.stretch[node] = self.table[start, node]
        for t in range(start + 1, start + rounds):
            for node in range(len(self.totals)):
                self.stretch[node] += self.table[t, node]
        for node in range(len(self.totals)):
            self.totals[node] += self.stretch[node]
        self.paid[0] += self.stretch[played]
        for place in range(len(nodes)):
            sums[place] = self.stretch[nodes[place]]
        return rounds, rounds * len(self.totals)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        return self.paid[0], self.paid[0], least_of(self.totals)


def rows(table: Floats) -> Rows:
    return Rows(table, np.zeros(table.shape[1]), np.zeros(table.shape[1]), np.zeros(1))


@compilable
class StagedCoins(NamedTuple):
    """Coins whose means change by stages. At most one `exclusive` node loses in a round."""

    coins: Coins
    ends: Counts
    levels: Floats
    """A row a stage: the mean for each role."""
    roles: Nodes
    stage: Counts
    exclusive: Nodes
    drawn: Floats
    """With exclusive nodes: each one's loss in the latest stretch. All other nodes lose 1."""
    longest: int = FOREVER
    """The most rounds to draw at once."""

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        coins = self.coins
        if start == self.ends[self.stage[0]]:
            _draw_unseen(coins.means, coins.tallies, coins.paid, start, rng)
            self.stage[0] += 1
            for node in range(len(self.roles)):
                coins.means[node] = self.levels[self.stage[0], self.roles[node]]
        rounds = min(most, self.longest, self.ends[self.stage[0]] - start)
        if not len(self.exclusive):
            return coins.reveal(start, rounds, played, nodes, sums, rng)
        left, chance_left = rounds, 1.0
        for node in self.exclusive:  # One multinomial draw, as a binomial for each node in turn.
            lost = binomial(left, coins.means[node] / chance_left, rng)
            left, chance_left, self.drawn[node] = left - lost, chance_left - coins.means[node], lost
            coins.tallies[node, _SUM] += lost
            coins.tallies[node, _DRAWN] += rounds
        for place in range(len(nodes)):
            seen = nodes[place]
            sums[place] = rounds if coins.means[seen] == 1 else self.drawn[seen]
        coins.paid[0] += rounds if coins.means[played] == 1 else int(self.drawn[played])
        coins.mean_paid[0] += rounds * coins.means[played]
        return rounds, len(nodes) + len(self.exclusive) * (8 if rounds == 1 else 40)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        return self.coins.settle(end, rng)


def staged_coins(ends: Ints, levels: Floats, roles: Ints, exclusive: Ints) -> StagedCoins:
    """The last stage's means go on past its end."""
    return StagedCoins(
        coins(levels[0, roles]),
        np.append(ends[:-1], FOREVER).astype(np.int64),
        levels,
        roles.astype(np.uint32),
        counter(),
        exclusive.astype(np.uint32),
        np.zeros(len(roles)),
    )


@compilable
class OpposedCoins(NamedTuple):
    """Fair coins. Nodes 2i and 2i + 1 are opposed, and in each four so are the pairs' leaders."""

    totals: Floats
    before: Floats
    paid: Floats
    longest: int = _LONGEST_STRETCH
    """The most rounds to draw at once."""

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        totals, rounds = self.totals, min(most, self.longest)
        for node in range(len(totals)):
            self.before[node] = totals[node]
        _oppose(totals, rounds, rng)
        self.paid[0] += totals[played] - self.before[played]
        for place in range(len(nodes)):
            sums[place] = totals[nodes[place]] - self.before[nodes[place]]
        return rounds, 2 * rounds * len(totals)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        return self.paid[0], end / 2, least_of(self.totals)


def tied_coins(node_count: int) -> OpposedCoins:
    return OpposedCoins(np.zeros(node_count), np.zeros(node_count), np.zeros(1))


@kernel
def _oppose(totals: Floats, rounds: int, rng: Generator) -> None:
    bits = left = loss = 0
    for _ in range(rounds):
        for first in range(0, len(totals), 2):
            if first % GROUP:
                loss = 1 - loss
            else:
                if left == 0:
                    bits, left = int(rng.random() * 2**50), 50
                loss, bits, left = bits & 1, bits >> 1, left - 1
            if first + 1 == len(totals):
                totals[first] += loss
            else:
                behind = int(totals[first + 1] < totals[first])
                totals[first + behind] += loss
                totals[first + 1 - behind] += 1 - loss


Source = (
    Coins
    | SharedCoins
    | ClippedNormals
    | Walk
    | Rows
    | DrawnRows
    | StagedCoins
    | OpposedCoins
    | Scripted
    | Ambush
)
