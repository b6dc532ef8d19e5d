"""Coins that fall the same way whoever plays, so that learners can be compared run by run.

Every coin of the game is tossed, seen or not, 64 rounds to a machine word, in an order that play
does not change. A hold then costs a step for every 64 rounds, which is why only games of a limited
size are played this way.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.kernels import inlined_kernel, on_numba_load
from fbtool.learners.compilable import Counts, Nodes, compilable
from fbtool.solvers.bits import ONE, Words, bit, popcount
from fbtool.sparse import Floats

_WORD = 64
_LONGEST_STRETCH = 1 << 14
_FIRST, _END, _DRAWS, _PAID, _STAGE = range(5)
_STEP, _FIRST_MIX, _SECOND_MIX = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


@compilable
class SharedCoins(NamedTuple):
    """A source with the law of `Coins`, whose `levels` and `ends` it has."""

    levels: Floats
    ends: Counts
    uncertain: Nodes
    """The nodes that need tossing. Any other has loss 1, or loss 0, throughout."""
    words: Words
    """A node's losses from round `state[_FIRST]` up to `state[_END]`, the lowest bit first."""
    totals: Counts
    """An uncertain node's loss up to `state[_END]`."""
    has_flawless_node: bool
    state: Counts

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        state, words = self.state, self.words
        if most > 1 or start == state[_END]:
            return _stretch(self, start, min(most, _LONGEST_STRETCH), played, nodes, sums)
        mask = bit(start - state[_FIRST])
        for place in range(len(nodes)):
            sums[place] = words[nodes[place]] & mask != 0
        state[_PAID] += words[played] & mask != 0
        return 1, len(nodes)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        least = 0 if self.has_flawless_node else end
        to_come = _span(end - self.state[_FIRST], self.state[_END] - end)
        for node in self.uncertain:
            least = min(least, self.totals[node] - popcount(self.words[node] & to_come))
        return float(self.state[_PAID]), float(self.state[_PAID]), float(least)


def uncertain_nodes(levels: Floats) -> Nodes:
    is_fixed = (levels == 0).all(axis=0) | (levels == 1).all(axis=0)
    return np.flatnonzero(~is_fixed).astype(np.uint32)


def shared_coins(levels: Floats, ends: Counts, rng: Generator) -> SharedCoins:
    """The coins that `rng` decides, once and for all."""
    state = np.zeros(5, dtype=np.int64)
    state[_DRAWS] = rng.integers(2**62)
    return SharedCoins(
        levels,
        ends,
        uncertain_nodes(levels),
        np.where(levels[0] == 1, ~np.uint64(0), np.uint64(0)),
        np.zeros(levels.shape[1], dtype=np.int64),
        bool((levels == 0).all(axis=0).any()),
        state,
    )


@inlined_kernel
def _stretch(
    coins: SharedCoins, start: int, rounds: int, played: int, nodes: Nodes, sums: Floats
) -> tuple[int, int]:
    state, words, t, work = coins.state, coins.words, start, 0
    for place in range(len(nodes)):
        sums[place] = 0.0
    while t < start + rounds:
        if t == state[_END]:
            _toss_words(coins)
            work += 8 * len(coins.uncertain)
        length = min(start + rounds, state[_END]) - t
        mask = _span(t - state[_FIRST], length)
        for place in range(len(nodes)):
            sums[place] += popcount(words[nodes[place]] & mask)
        state[_PAID] += popcount(words[played] & mask)
        t += length
        work += 2 + len(nodes)
    return rounds, work


@inlined_kernel
def _toss_words(coins: SharedCoins) -> None:
    state = coins.state
    first, draws = state[_END], state[_DRAWS]
    while first == coins.ends[state[_STAGE]]:
        state[_STAGE] += 1
    stage = state[_STAGE]
    length = min(_WORD, coins.ends[stage] - first)
    every_round = _span(0, length)
    for node in coins.uncertain:
        # Compare a uniform number for each round with the mean, a binary digit at a time.
        chance, level = coins.levels[stage, node], every_round
        lost = every_round if chance >= 1 else every_round ^ every_round
        while level != 0 and 0 < chance < 1:
            decided = level & random_word(draws)
            digit = chance >= 0.5
            if digit:
                lost |= decided
            level ^= decided
            chance = 2 * chance - digit
            draws += 1
        coins.words[node] = lost
        coins.totals[node] += popcount(lost)
    state[_FIRST], state[_END], state[_DRAWS] = first, first + length, draws


@inlined_kernel
def _span(first: int, length: int) -> Any:
    """A word with `length` bits set, from bit `first` up."""
    if length == 0:
        return ONE ^ ONE
    last = bit(first + length - 1)
    return last | (last - bit(first))


def random_word(place: int) -> Any:
    """The 64 bits at a place in the sequence of SplitMix64.

    >>> hex(random_word(1))
    '0xe220a8397b1dcdaf'
    """
    word = int(place) * _STEP % 2**64
    word = (word ^ word >> 30) * _FIRST_MIX % 2**64
    word = (word ^ word >> 27) * _SECOND_MIX % 2**64
    return word ^ word >> 31


@on_numba_load
def _wrap_in_machine_words() -> None:
    from numba.extending import overload

    unsigned = np.uint64
    step, first_mix, second_mix = map(unsigned, (_STEP, _FIRST_MIX, _SECOND_MIX))

    def wrapping(place: int) -> Any:
        word = unsigned(place) * step
        word = (word ^ word >> unsigned(30)) * first_mix
        word = (word ^ word >> unsigned(27)) * second_mix
        return word ^ word >> unsigned(31)

    overload(random_word, strict=False)(lambda place: wrapping)
