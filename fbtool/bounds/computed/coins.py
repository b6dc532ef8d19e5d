"""Fair coins, which no feedback helps to predict, tied so that the best action gains most."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fbtool.bounds.computed.game import MARGIN, CertifiedGame, require
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Floats

GROUP = 4
"""This many actions share a coin. The last group takes what is left."""

_FEW_FLIPS = 24
_EXACT_UP_TO = 1 << 22
_DEVIATIONS = 8.5
_STEPS_A_DEVIATION = 256
_REFLECTIONS = {1: (1,), 2: (2,), 3: (3, -1), 4: (4, -4) * 8}
"""By a group's size: P(its lead > z) is at least the sum of these times P(S > z), P(S > 3z), …"""


@dataclass(frozen=True)
class TiedCoins:
    """Every action takes part, and each toss decides the losses of `hold` rounds."""

    hold: int = 1

    def check(self, graph: FeedbackGraph, game: CertifiedGame) -> float:
        """The regret that these coins force on every learner."""
        require(self.hold % 1 == 0, "its hold is a whole number")
        require(1 <= self.hold <= game.longest_hold, f"its hold is 1 to {game.longest_hold}")
        return self.hold * mean_lead(graph.node_count, int(game.horizon // self.hold))


@lru_cache(maxsize=64)
def mean_lead(actions: int, tosses: int) -> float:
    """At most the mean of half the tosses, less the least total loss of any action."""
    # The sum below leaves out negative leads, which only a lone action can have.
    require(actions >= 2, "two actions or more toss its coins")
    if tosses <= _EXACT_UP_TO:
        step, odd = 1, tosses % 2
        least = most = _exact_tails(tosses)
    else:
        step, odd = math.isqrt(tosses) // _STEPS_A_DEVIATION | 1, 0
        least, most = _tail_bounds(tosses - tosses % 2, step)
    levels = np.arange(1 + odd, len(least), 2)
    log_none_ahead = np.zeros(len(levels))
    for size, groups in ((GROUP, actions // GROUP), (actions % GROUP, 1)):
        if size and groups:
            ahead = np.zeros(len(levels))
            for place, factor in enumerate(_REFLECTIONS[size]):
                tails = (least if factor > 0 else most)[2 * place + 1 :: 2 * place + 1][odd::2]
                ahead[: len(tails)] += factor * tails
                ahead[len(tails) :] += min(factor, 0) * most[-1]
            # A truncated series is poor at low levels, where a higher level's chance will do.
            ahead = np.maximum.accumulate(ahead[::-1])[::-1]
            log_none_ahead += groups * np.log1p(-ahead.clip(0, 1 - MARGIN))
    chances = -np.expm1(log_none_ahead)
    # Each level stands for those since the one before it.
    total = odd / 2 + step * chances.sum() - (step - 1) / 2 * chances[:1].sum()
    if (flips := tosses * math.ceil(actions / GROUP)) <= _FEW_FLIPS:
        return round(float(total) * 2 ** (flips + 1)) / 2.0 ** (flips + 1)  # The exact fraction.
    return float(total * (1 - 100 * MARGIN))


def _exact_tails(tosses: int) -> Floats:
    """P(S > z) for z = 0, 1, …, where S sums that many signs. What is left out is below 1e-15."""
    reach = min(tosses, math.ceil(_DEVIATIONS * math.sqrt(tosses)))
    sums = np.arange(tosses % 2, reach + 1, 2)
    mass = np.zeros(reach + 2)
    mass[sums] = np.cumprod(np.append(1.0, (tosses - sums[:-1]) / (tosses + sums[:-1] + 2)))
    tails: Floats = np.cumsum(mass[::-1])[::-1][1:] / (2 * mass.sum() - mass[0])
    return tails


def _tail_bounds(tosses: int, step: int) -> tuple[Floats, Floats]:
    """Both ends for P(S > z) at the odd z among 0, `step`, …, by Zubkov and Serov's inequality."""
    root = math.sqrt(tosses)
    levels = np.arange(int(_DEVIATIONS * root / step)) * float(step)
    above = (levels + 1) / root
    ends = above * np.sqrt(1 + above**2 / tosses), (levels - 1) / root
    least, most = (np.array(list(map(math.erfc, (end / math.sqrt(2)).tolist()))) for end in ends)
    return least / 2, most / 2
