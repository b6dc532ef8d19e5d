"""Ranks learners by mean regret, where a difference within noise is a tie."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Rank:
    """The places, from 1, that the runs leave open to a learner.

    It comes after the learners that clearly beat it, and before those that it clearly beats.
    """

    best: int
    worst: int

    def __str__(self) -> str:
        return str(self.best) if self.best == self.worst else f"{self.best}–{self.worst}"


def ranks(regrets: Sequence[Sequence[float]]) -> list[Rank]:
    """From each learner's regret run by run, with a paired t-test on every two of them.

    >>> [str(rank) for rank in ranks([[1, 5, 9], [2, 6, 10], [30, 0, 0]])]
    ['1–2', '2–3', '1–3']
    """
    table = np.array(regrets, dtype=float)
    count, runs = table.shape
    beats = np.zeros((count, count), dtype=bool)
    if runs > 1 and count > 1:
        margin = _critical_t(runs - 1) / np.sqrt(runs)
        rounding = 1e-9 * np.abs(table).max()
        for place, own in enumerate(table):
            behind = table - own
            beats[place] = behind.mean(axis=1) > margin * behind.std(axis=1, ddof=1) + rounding
    return [Rank(1 + int(beats[:, at].sum()), count - int(beats[at].sum())) for at in range(count)]


@cache
def _critical_t(freedom: int) -> float:
    """The size that Student's t passes with chance 1 − CONFIDENCE."""
    import mpmath

    def excess(t: float) -> float:
        inside = mpmath.betainc(0.5, freedom / 2, 0, t * t / (freedom + t * t), regularized=True)
        return float(inside) - CONFIDENCE

    return float(mpmath.findroot(excess, (1, 13), solver="bisect", tol=1e-9, verify=False))
