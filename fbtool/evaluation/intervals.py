"""Lower confidence bounds on a mean that may drift, from importance-weighted observations.

Let Z₁, …, Zₙ be non-negative, with conditional means μ₁, …, μₙ that average to μ. For a fixed
bet θ > 0, the product of (1 + θZₜ) / (1 + θμₜ) is a non-negative martingale. By Ville's
inequality, the chance that it ever reaches 1/α is at most α. The product of the denominators is
at most (1 + θμ)ⁿ, so with probability 1 − α, for every n at once,

    Σ ln(1 + θZₜ) − n ln(1 + θμ) < ln(1/α).

Solving for μ gives a lower bound. It needs no upper limit on Z, and a Z of 0 adds nothing to the
sum, so only the observations that were made are needed. The best θ depends on the data, so α is
shared among many bets, and the highest of their bounds is taken.
"""

import numpy as np

from fbtool.sparse import Floats, Ints

_EXPONENTS = np.arange(-15, 10)
BETS = 2.0**_EXPONENTS
# The best bet is about √(12 / Σ Z²). Those that suit logs of ordinary length get most of α.
_SHARES = 1 / (1 + ((_EXPONENTS + 4) / 3) ** 2)
SHARES = _SHARES / _SHARES.sum()


def log_wealth(groups: Ints, count: int, terms: Floats, partners: Floats | None = None) -> Floats:
    """Σ ln(1 + θZ) over the terms Z of each of `count` groups: a row a bet, a column a group.

    With `partners`, each term Z adds ln(1 + θ(Z + Y)) − ln(1 + θY) instead, for its partner Y.
    """
    positive = np.flatnonzero(terms)
    groups, terms = groups[positive], terms[positive]
    others = 0.0 if partners is None else partners[positive]
    return np.array(
        [np.bincount(groups, np.log1p(terms / (1 / bet + others)), count) for bet in BETS]
    )


def lower_bounds(wealth: Floats, length: int | Ints, error: float) -> Floats:
    """For each column of a `log_wealth`, a bound on μ that fails with probability ≤ `error`.

    `length` is n, the number of terms including the zeros, for all columns or for each.
    """
    growth = (wealth + np.log(error * SHARES)[:, None]) / length
    return np.max(np.expm1(growth) / BETS[:, None], axis=0, initial=0)
