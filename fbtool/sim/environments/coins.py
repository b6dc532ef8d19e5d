"""Independent losses of 0 or 1, drawn only as far as the game needs them."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from fbtool.kernels import kernel
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import FOREVER, binomial
from fbtool.sparse import Floats

_SUM, _DRAWN, _UNSEEN = range(3)


@compilable
class Coins(NamedTuple):
    """A source of coins whose means change by stages.

    Whatever nobody has observed is drawn in `settle`, as one binomial: exact in distribution.
    """

    levels: Floats
    """A row a stage: each node's mean."""
    ends: Counts
    """The round at which each stage ends. The last one never does."""
    stage: Counts
    means: Floats
    """The row of `levels` for the present stage."""
    tallies: Counts
    """A row a node: its loss so far, the rounds that covers, and unseen rounds played on it."""
    paid: Counts
    mean_paid: Floats
    """The learner's loss, with each coin replaced by its mean."""
    odds: Floats
    by_odds: Counts
    """While this is set, `mean_paid` averages over `odds` in place of the action played."""

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        if start == self.ends[self.stage[0]]:
            _draw_unseen(self.means, self.tallies, self.paid, start, rng)
            self.stage[0] += 1
            for node in range(len(self.means)):
                self.means[node] = self.levels[self.stage[0], node]
        rounds = min(most, self.ends[self.stage[0]] - start)
        paid, unseen = 0, rounds
        for place in range(len(nodes)):
            chance = self.means[nodes[place]]
            if rounds == 1:
                sums[place] = rng.random() < chance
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
        self.tallies[played, _UNSEEN] += unseen
        mean = _average(self.means, self.odds) if self.by_odds[0] else self.means[played]
        self.mean_paid[0] += rounds * mean
        return rounds, len(nodes) * (2 if rounds == 1 else 12 if rounds <= 64 else 40)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        least = _draw_unseen(self.means, self.tallies, self.paid, end, rng)
        return float(self.paid[0]), self.mean_paid[0], float(least)


def coins(*stages: Floats, changes: ArrayLike = ()) -> Coins:
    """Coins with each stage's means in turn. `changes` has the rounds between the stages."""
    levels, ends = np.array(stages), np.append(np.array(changes, dtype=np.int64), FOREVER)
    return Coins(
        levels,
        ends,
        stage=counter(),
        means=levels[0].copy(),
        tallies=np.zeros((levels.shape[1], 3), dtype=np.int64),
        paid=counter(),
        mean_paid=np.zeros(1),
        odds=levels[0],
        by_odds=counter(),
    )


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
        unseen = tallies[node, _UNSEEN]
        own = binomial(unseen, means[node], rng)
        paid[0] += own
        rest = end - tallies[node, _DRAWN] - unseen
        tallies[node, _SUM] += own + binomial(rest, means[node], rng)
        tallies[node, _DRAWN] = end
        tallies[node, _UNSEEN] = 0
        least = min(least, tallies[node, _SUM])
    return least
