"""Makes a run's losses the same for every learner, in games small enough to draw them all.

Left to itself a source draws a hold's sums at once, and what nobody sees at the end. That is exact
in distribution and keeps long holds cheap, but how the losses fall then depends on the play.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.kernels import inlined_kernel
from fbtool.learners.compilable import Counts, Nodes, compilable
from fbtool.learners.draws import FOREVER
from fbtool.sim.environments.coins import Coins
from fbtool.sim.environments.loss_processes import DrawnRows, ExclusiveCoins
from fbtool.sim.environments.sources import LossSource, Tally
from fbtool.solvers.bits import popcount
from fbtool.sparse import Floats

# Each is a few tenths of a second for one run, at most.
MOST_SHARED_COINS = 10**9
MOST_SHARED_EXCLUSIVE_COINS = 10**8
MOST_SHARED_ROWS = 10**7

_BLOCK = 53
"""Rounds in a block: as many as one random float has bits."""
_FIRST, _END, _PAID, _STAGE = range(4)


def can_share(source: LossSource, rounds: int) -> bool:
    """It depends on the game alone, so a learner's numbers do not depend on its company."""
    match source:
        case Coins():
            return rounds * max(len(_tossed_nodes(source.levels)), 1) <= MOST_SHARED_COINS
        case Tally(ExclusiveCoins()):
            return rounds * (len(source.losses) - 1) <= MOST_SHARED_EXCLUSIVE_COINS
        case Tally(DrawnRows()):
            return rounds <= MOST_SHARED_ROWS
    return True


def shared(source: LossSource) -> LossSource:
    """A source of the same law whose draws do not depend on what is played and seen."""
    match source:
        case Coins():
            tossed, bits = _tossed_nodes(source.levels), np.full(len(source.means), 2**_BLOCK - 1)
            bits[tossed] = 0
            totals, state = np.zeros_like(bits), np.zeros(4, dtype=np.int64)
            return SharedCoins(source.levels, source.ends, tossed, bits, totals, state)
        case Tally(ExclusiveCoins()):
            return source._replace(longest=1)
        case Tally(DrawnRows() as rows):
            return source._replace(process=rows._replace(by_counts_from=FOREVER))
    return source


@compilable
class SharedCoins(NamedTuple):
    """A source with the law of `Coins`, whose `levels` and `ends` it has.

    Every coin of the game is tossed, seen or not, in an order that play does not change. A block of
    rounds is tossed at once, as the bits of one integer. Even a long hold then costs a step for
    each block, which is why only games of a limited size are played this way.
    """

    levels: Floats
    ends: Counts
    tossed: Nodes
    """The nodes that need tossing. Any other has loss 1 throughout."""
    bits: Counts
    """A node's losses from round `state[_FIRST]` up to `state[_END]`, the lowest bit first."""
    totals: Counts
    """A tossed node's loss up to `state[_END]`."""
    state: Counts

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        state, work = self.state, len(nodes)
        if start == state[_END]:
            self.toss_block(rng)
            work += 8 * len(self.tossed)
        rounds = min(most, state[_END] - start)
        mask = ((1 << rounds) - 1) << (start - state[_FIRST])
        for place in range(len(nodes)):
            sums[place] = popcount(np.uint64(self.bits[nodes[place]] & mask))
        state[_PAID] += popcount(np.uint64(self.bits[played] & mask))
        return rounds, work

    def toss_block(self, rng: Generator) -> None:
        state, first = self.state, self.state[_END]
        while first == self.ends[state[_STAGE]]:
            state[_STAGE] += 1
        rounds = min(_BLOCK, self.ends[state[_STAGE]] - first)
        for node in self.tossed:
            self.bits[node] = _tosses(rounds, self.levels[state[_STAGE], node], rng)
            self.totals[node] += popcount(np.uint64(self.bits[node]))
        state[_FIRST], state[_END] = first, first + rounds

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        least = end
        for node in self.tossed:
            to_come = self.bits[node] >> (end - self.state[_FIRST])
            least = min(least, self.totals[node] - popcount(np.uint64(to_come)))
        return float(self.state[_PAID]), float(self.state[_PAID]), float(least)


def _tossed_nodes(levels: Floats) -> Nodes:
    return np.flatnonzero((levels < 1).any(axis=0)).astype(np.uint32)


@inlined_kernel
def _tosses(count: int, chance: float, rng: Generator) -> int:
    """An integer whose lowest `count` bits are each 1 with this chance."""
    # Compare a uniform number for each bit with the chance, a binary digit at a time.
    ones, undecided = 0, (1 << count) - 1
    if chance >= 1:
        return undecided
    while undecided and chance > 0:
        decided = undecided & int(rng.random() * 2.0**_BLOCK)
        digit = int(chance >= 0.5)
        ones |= digit * decided
        undecided ^= decided
        chance = 2 * chance - digit
    return ones
