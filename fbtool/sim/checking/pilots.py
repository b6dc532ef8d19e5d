"""Which tuning is best and which instance worst, judged from a few pilot runs at each horizon."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fbtool.sim import loop
from fbtool.sparse import Floats

_FADING = 0.7
"""The weight that a pilot keeps one horizon away from its own."""


@dataclass(frozen=True, eq=False)
class Pilot:
    place: int
    """Of its horizon, among those measured."""
    weight: float
    records: Floats
    """By tuning, instance, run and column of the loop."""

    def of_tuning(self, tuning: int) -> "Pilot":
        return replace(self, records=self.records[[tuning]])

    @property
    def relative(self) -> Floats:
        """The regrets, on a scale that all horizons share."""
        regrets = self.records[..., loop.REGRET]
        return regrets / (np.median(np.abs(regrets.mean(axis=2))) or np.abs(regrets).max() or 1.0)


def best_tuning(pilots: Sequence[Pilot]) -> int:
    """The one whose worst instance is mildest, over all horizons."""
    means = [pilot.relative.mean(axis=2) for pilot in pilots]
    return int(np.average(means, 0, [pilot.weight for pilot in pilots]).max(axis=1).argmin())


def steepest(pilots: Sequence[Pilot]) -> int:
    """The instance that gained most on the others, from the middle horizon to the longest."""
    means = [pilot.relative[0].mean(axis=1) for pilot in pilots]
    return int((means[-1] - means[len(means) // 2]).argmax())


class InstanceRanking:
    """One tuning's pilots as they bear on one horizon.

    Tunings and gaps scale with the horizon, so the neighbouring horizons say much about this one.
    """

    def __init__(self, pilots: Sequence[Pilot], place: int) -> None:
        weights = [pilot.weight * _FADING ** abs(pilot.place - place) for pilot in pilots]
        self._means, squares = (
            np.average([(pilot.relative[0] ** power).mean(axis=1) for pilot in pilots], 0, weights)
            for power in (1, 2)
        )
        self._deviations = np.sqrt(np.maximum(squares - self._means**2, 0))
        self._sure = self._means - 2 * self._deviations / np.sqrt(sum(weights))

    def finalists(self) -> list[int]:
        """The instance that is most surely bad, then the worst on average if that is another."""
        return list(dict.fromkeys((int(self._sure.argmax()), int(self._means.argmax()))))

    def spread(self) -> float:
        """The relative deviation of one run that is typical of the instances near the worst."""
        surest = self._means[self._sure.argmax()]
        scale = abs(surest) or 1.0
        return float(np.median(self._deviations[self._means >= surest - scale / 4]) / scale)


def worst_finalist(regrets: Floats, margin: float) -> int:
    """The first row, unless the last is worse by `margin` standard errors."""
    first, last = regrets[0], regrets[-1]
    error = np.sqrt((first.var(ddof=1) + last.var(ddof=1)) / len(first))
    return len(regrets) - 1 if last.mean() - first.mean() > margin * error else 0
