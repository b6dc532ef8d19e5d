"""The one rule that turns measurements into a verdict. It knows nothing of the learner."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from fbtool.sentences import say
from fbtool.sim.results import Check, Kind, Rung, Verdict
from fbtool.sparse import Floats

CONFIDENCE = 0.99
TOLERANCE = 0.04
NEXT_REGIME = {"upper": 1 / 12, "sweep": 1 / 6}
"""The least distance to a rate that would refute: from 2/3 up to 3/4, and down to 1/2."""
STANDARD_ERRORS = 4
_EARLY_SHARE = 3 / 4
"""A claim ends early only within this share of the distances that the rule allows."""
_PROBE_ERROR = 0.05
_RESAMPLES = 2000


@dataclass(frozen=True)
class Fit:
    """The slope of log mean regret on log T, with bootstrap intervals."""

    slope: float
    interval: tuple[float, float]
    late_interval: tuple[float, float]
    """For the upper half of the horizons alone."""


def fit(horizons: Sequence[int], samples: Sequence[Floats], rng: Generator) -> Fit | None:
    """Least squares, resampling each horizon's runs. None if a mean has no logarithm."""
    means = np.array([sample.mean() for sample in samples])
    if (means <= 0).any():
        return None
    # Drawing one run fewer than there are undoes the bootstrap's too small variance.
    resampled = [rng.choice(sample, (_RESAMPLES, len(sample) - 1)).mean(1) for sample in samples]
    x, y = np.log(horizons), np.log(np.maximum(resampled, means[:, None] * 1e-6))
    half = (len(horizons) - 1) // 2

    def interval(slopes: Floats) -> tuple[float, float]:
        low, high = np.quantile(slopes, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
        return round(float(low), 6), round(float(high), 6)

    slope = round(float(_slope(x, np.log(means))), 6)
    return Fit(slope, interval(_slope(x, y)), interval(_slope(x[half:], y[half:])))


def _slope(x: Floats, y: Floats) -> Any:
    """By least squares; one for each column, if `y` has several."""
    return np.polyfit(x, y, 1)[0]


def judge(
    kind: Kind,
    expected: float,
    ladder: Sequence[Rung],
    fitted: Fit | None,
    long_enough: bool,
    by_bound: bool = False,
) -> tuple[Verdict, str]:
    """A verdict and its reason.

    `long_enough` says whether these games can refute. With `by_bound` the slope is not judged.
    """
    sign, beyond, within = (1, "above", "under") if kind == "upper" else (-1, "below", "over")
    excesses = [(sign * (r.mean - r.bound), r) for r in ladder if r.bound is not None]
    for excess, rung in excesses:
        if excess > STANDARD_ERRORS * rung.stderr + 1e-9 * rung.horizon:
            return "inconsistent", say(
                "regret is {} the explicit bound at $T = {:,}$", beyond, rung.horizon
            )
    keeps_bound = bool(excesses) and all(excess <= 0 for excess, _ in excesses)
    if kind == "forced":
        if any(excess > 0 and rung.stderr > abs(rung.bound or 0) / 2 for excess, rung in excesses):
            return "inconclusive", "the runs vary too much to compare with the bound"
        return "consistent", "the best tuning tried is below the bound at no T"
    if by_bound:
        if not (long_enough and excesses):
            return "inconclusive", "the games are too short to test the bound; raise the effort"
        if not keeps_bound:
            return "inconclusive", "regret is above the bound, perhaps by chance; raise the effort"
        return "consistent", "regret is under the explicit bound at every T"
    if fitted is None:
        if kind == "upper" and ladder[-1].mean <= 0:
            return "consistent", "there is no regret at the longest horizon"
        return "inconclusive", "a mean regret is not positive, so there is no slope"

    nearest, farthest = _distances(kind, expected, fitted.interval)
    late = _distances(kind, expected, fitted.late_interval)[0]
    if max(sign * (fitted.slope - expected), late) <= TOLERANCE and farthest < NEXT_REGIME[kind]:
        if kind == "upper" and _keeps_switching(ladder, expected):
            return "inconclusive", say(
                "switches grow almost as fast as $T$, at a cost too small to show at these horizons"
            )
        bounded = f", and regret is {within} the explicit bound" if keeps_bound else ""
        if abs(fitted.slope - expected) <= TOLERANCE:
            return "consistent", f"the slope is within {TOLERANCE} of the claim{bounded}"
        return "consistent", f"the slope is {within} the claim{bounded}"
    # The rates hide logarithms, and a factor of ln T adds 1 / ln T to a slope.
    logarithm = 1 / math.log(ladder[-1].horizon)
    if not long_enough:
        return "inconclusive", "the games are too short to show a rate; raise the effort"
    if min(nearest, late) > max(logarithm, TOLERANCE):
        return (
            "inconsistent",
            f"the slope is {beyond} the claim by more than a log factor explains",
        )
    return (
        "inconclusive",
        "the slope neither fits the claim nor rules it out; raise the effort",
    )


def is_settled(found: Check, judges_slope: bool) -> bool:
    """Whether an early attempt may be the last.

    It never refutes, so several attempts add no false alarm. It accepts with a margin to
    spare, which pays for giving a false claim more than one chance.
    """
    if found.verdict != "consistent":
        return False
    if not judges_slope:
        # The claim is not refuted, so a mean this far from the bound is on the right side of it.
        return all(abs(r.mean - (r.bound or 0)) >= STANDARD_ERRORS * r.stderr for r in found.ladder)
    if found.interval is None:
        return False
    farthest = _distances(found.kind, float(found.expected), found.interval)[1]
    return farthest < _EARLY_SHARE * NEXT_REGIME[found.kind]


@dataclass(frozen=True)
class Extrapolation:
    """What an upper bound's ladder predicts for one horizon far above it."""

    expected: float
    ladder: Sequence[Rung]
    horizon: int
    bound: float | None

    @property
    def runs(self) -> int:
        """How many measure regret there well enough, if they vary as at the longest horizon."""
        top = self.ladder[-1]
        return min(math.ceil(top.runs * (top.stderr / top.mean / _PROBE_ERROR) ** 2), top.runs) or 1

    def is_kept(self, regrets: Floats) -> bool:
        """Whether runs on the worst instance leave no doubt that a ladder as long would pass."""
        return self._allows(float(regrets.mean()), len(regrets))

    def is_overtaken(self, regrets: Floats) -> bool:
        """Whether runs on another instance are above the extrapolation, by more than they vary."""
        error = regrets.std(ddof=1) / math.sqrt(len(regrets)) if len(regrets) > 1 else 0
        return not self._allows(float(regrets.mean() - 2 * error), len(regrets))

    def _allows(self, regret: float, runs: int) -> bool:
        top, steepest = self.ladder[-1], self.expected + _EARLY_SHARE * TOLERANCE
        high = top.mean + top.stderr * math.sqrt(top.runs / runs)
        if regret > min(high * (self.horizon / top.horizon) ** steepest, self.bound or math.inf):
            return False
        # With the ladder's upper half, the probe spans about as much as the longest ladder would.
        points = [(rung.horizon, rung.mean) for rung in self.ladder[len(self.ladder) // 2 :]]
        x, y = np.log([*points, (self.horizon, max(regret, top.mean))]).T
        return bool(_slope(x, y) <= steepest)


def _distances(kind: Kind, expected: float, interval: tuple[float, float]) -> list[float]:
    """From the prediction to each end, counted in the direction that would refute it."""
    return sorted(end - expected if kind == "upper" else expected - end for end in interval)


def _keeps_switching(ladder: Sequence[Rung], expected: float) -> bool:
    """Whether switches grow nearer to T than to the prediction. At any cost, regret will too."""
    if expected >= 1 or not all(rung.switches for rung in ladder):
        return False
    x, y = np.log([(rung.horizon, rung.switches or 1) for rung in ladder]).T
    return bool(_slope(x, y) > (expected + 1) / 2)
