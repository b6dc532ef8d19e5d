"""Running means and variances, one for each node, which forget a past that has stopped fitting."""

import math
from typing import NamedTuple

import numpy as np

from fbtool.learners.compilable import compilable
from fbtool.sparse import Floats

PRIOR_SCATTER = 0.2
"""Added to a sum of squares, so that a few equal values do not pass for a constant."""
_EXTRA_VARIANCE = 0.05
"""Added in the test for a change. Real losses come in bursts, which look like small changes."""
_LEAST_CHANGE = 0.25
"""In standard deviations. Recent values that are nearer than this to the old mean fit it."""
_ENOUGH_EVIDENCE = 5.0
"""The log odds of a change at which the past is forgotten."""
_KEPT = 5.0
"""After a change, the old values count as this many, and so do the recent ones."""
_PRIOR_CHANGE = 0.02
"""Every mean is expected to drift a little, as if it had once changed by this much."""


@compilable
class Tallies(NamedTuple):
    """A node's values are in two parts: old ones, and recent ones that may show a change."""

    counts: Floats
    means: Floats
    scatters: Floats
    """The sum of the old values' squared distances from their mean."""
    recent_counts: Floats
    recent_sums: Floats
    recent_squares: Floats
    changes: Floats
    """The sum of the squares of the changes that were found."""

    def record(self, node: int, value: float) -> None:
        """NaN stands for no value. A branch would be slow where values arrive at random."""
        is_missing = math.isnan(value)
        value = 0.0 if is_missing else value
        self.recent_counts[node] += 1 - int(is_missing)
        self.recent_sums[node] += value
        self.recent_squares[node] += value * value

    def pooled(self, node: int) -> tuple[float, float, float]:
        """The count, mean and scatter of both parts together."""
        count, mean, recent = self.counts[node], self.means[node], self.recent_counts[node]
        if recent == 0.0:
            return count, mean, self.scatters[node]
        excess = self.recent_sums[node] - recent * mean
        squares = self.recent_squares[node] - mean * (self.recent_sums[node] + excess)
        shift = excess / (count + recent)
        scatter = max(self.scatters[node] + squares - shift * excess, 0.0)
        return count + recent, mean + shift, scatter

    def merge_recent(self, node: int) -> None:
        self.counts[node], self.means[node], self.scatters[node] = self.pooled(node)
        self.recent_counts[node] = self.recent_sums[node] = self.recent_squares[node] = 0.0

    def age_by(self, node: int, share: float, power: float) -> None:
        """Trust the old values less, as this share of all rounds has passed since the last call.

        The value of round t comes to weigh about t^power. Besides, a mean that has changed may
        change again, so it is taken for a random walk with the variance that it has shown so far.
        """
        rate = power + self.counts[node] * self.changes[node]
        self.discount(node, 1.0 / (1.0 + rate * share), 1.0)

    def test_for_change(self, node: int) -> float:
        """Merge the recent values if they fit the old ones, and forget if they clearly do not.

        In between they stay apart, as in Page's cumulative sum test. If they are the lower, the
        result is then the variance that this doubt adds to the mean; otherwise it is 0.
        """
        old, recent = self.counts[node], self.recent_counts[node]
        if 0.0 < recent <= old:
            mean = self.recent_sums[node] / recent
            change = mean - self.means[node]
            before = (self.scatters[node] + PRIOR_SCATTER) / old
            after = (self.recent_squares[node] + PRIOR_SCATTER) / recent - mean * mean
            variance = max(before, after) + _EXTRA_VARIANCE
            if change * change > _LEAST_CHANGE**2 * variance:
                # The log odds of a change. After n values without one, its prior is 1/n.
                evidence = change * change / (2 * variance * (1 / old + 1 / recent)) - math.log(old)
                if evidence < _ENOUGH_EVIDENCE:
                    doubt = 1.0 / (1.0 + 4.0 * math.exp(-evidence))  # A fifth at even odds.
                    return doubt * min(change, 0.0) ** 2
                self.changes[node] += change * change
                self.discount(node, min(_KEPT / old, 1.0), min(_KEPT / recent, 1.0))
        self.merge_recent(node)
        return 0.0

    def discount(self, node: int, old_factor: float, recent_factor: float) -> None:
        self.counts[node] *= old_factor
        self.scatters[node] *= old_factor
        self.recent_counts[node] *= recent_factor
        self.recent_sums[node] *= recent_factor
        self.recent_squares[node] *= recent_factor


def empty_tallies(count: int) -> Tallies:
    tallies = Tallies(*(np.zeros(count) for _ in Tallies._fields))
    tallies.changes[:] = _PRIOR_CHANGE**2
    return tallies


@compilable
class Persistence(NamedTuple):
    """How far a loss's distance from its mean is foretold by the few losses before it."""

    sums: Floats
    """Of distance × recent distance, and of distance²; then the recent distance itself."""

    def track(self, distance: float) -> None:
        self.sums[0] += distance * self.sums[2]
        self.sums[1] += distance * distance
        self.sums[2] += (distance - self.sums[2]) / 8

    def autocorrelation(self) -> float:
        """Near 0 for independent rounds, and near 1 for losses that move slowly."""
        return max(self.sums[0], 0.0) / (self.sums[1] + PRIOR_SCATTER / 2)
