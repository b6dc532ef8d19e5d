"""Random streams, exact draws from a few distributions, and ways to pick an action."""

import hashlib
import math

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.bits import popcount
from fbtool.sparse import Floats

FOREVER = 2 * 10**18
"""More rounds than any game has. A few of these can be added without overflowing 64 bits."""
_BITS = 53
_FEW_TRIALS = 8 * _BITS


def generator(seed: int, key: str, place: int) -> Generator:
    """A stream that depends on nothing but these three. Other values give independent streams."""
    digest = int.from_bytes(hashlib.sha256(key.encode()).digest())
    return Generator(SFC64(SeedSequence([seed, digest], spawn_key=(place,))))


def certain(action: int, count: int) -> Floats:
    """The distribution that gives `action` every time."""
    return (np.arange(count) == action).astype(float)


@kernel
def binomial(trials: int, chance: float, rng: Generator) -> int:
    """The number of successes. Up to a few hundred trials, counting bits beats numpy's method."""
    if chance >= 1.0:
        return trials
    if trials > _FEW_TRIALS:
        return rng.binomial(trials, chance)
    # Compare `trials` uniform numbers with `chance` a binary digit at a time. Each digit
    # decides about half of those that are still level with it.
    successes = 0
    while trials > 0 and chance > 0.0:
        zeros = 0
        for done in range(0, trials, _BITS):
            zeros += popcount(np.uint64(int(rng.random() * (1 << min(trials - done, _BITS)))))
        digit = int(chance >= 0.5)
        successes += digit * zeros
        trials -= zeros
        chance = 2.0 * chance - digit
    return successes


def hazard_of(chance: float) -> float:
    """The form in which `failures` takes the chance of a success."""
    return math.inf if chance >= 1 else max(-math.log1p(-chance), 1e-300)


@inlined_kernel
def failures(hazard: float, rng: Generator) -> int:
    """How many trials fail before the first success."""
    if hazard == math.inf:
        return 0
    return int(min(-math.log(1.0 - rng.random()) / hazard, float(FOREVER)))


@inlined_kernel
def uniform_below(count: int, rng: Generator) -> int:
    return min(int(rng.random() * count), count - 1)


@inlined_kernel
def action_at(point: float, shares: Floats) -> int:
    """A draw from the distribution `shares`, given a point that is uniform from 0 to 1."""
    last_possible = 0
    for action in range(len(shares)):
        if shares[action] > 0.0:
            point, last_possible = point - shares[action], action
            if point < 0.0:
                break
    return last_possible


@inlined_kernel
def argmin(losses: Floats) -> int:
    """The first action with the least loss."""
    best, least = 0, math.inf
    for action in range(len(losses)):
        if losses[action] < least:
            best, least = action, losses[action]
    return best
