"""Which tuning is best and which instance worst, judged from a few pilot runs on each rung."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fbtool.sparse import Floats

_FADING = 0.7
"""The weight that a pilot keeps one rung away from its own."""
_CLEARLY = 3


@dataclass(frozen=True, eq=False)
class Pilot:
    rung: int
    weight: float
    regrets: Floats
    """By tuning, instance and run."""

    @property
    def relative(self) -> Floats:
        scale = np.median(np.abs(self.regrets.mean(axis=2))) or np.abs(self.regrets).max() or 1.0
        return self.regrets / scale


class Standings:
    """All the pilots as they bear on one rung, each relative to its own typical regret.

    Tunings and gaps scale with the horizon, so the neighbouring rungs say much about this one.
    """

    def __init__(self, pilots: Sequence[Pilot], rung: int) -> None:
        weights = [pilot.weight * _FADING ** abs(pilot.rung - rung) for pilot in pilots]
        self._weight = sum(weights)
        self._means, self._squares = (
            np.average([(pilot.relative**power).mean(axis=2) for pilot in pilots], 0, weights)
            for power in (1, 2)
        )

    def best_tuning(self) -> int:
        return int(self._means.max(axis=1).argmin())

    def finalists(self, tuning: int) -> list[int]:
        """The instance that is most surely bad, then the worst on average if that is another."""
        surest, worst = self._sure_regrets(tuning).argmax(), self._means[tuning].argmax()
        return list(dict.fromkeys((int(surest), int(worst))))

    def spread(self, tuning: int) -> float:
        """The relative deviation of one run that is typical of the three leading instances."""
        leading = np.argsort(self._sure_regrets(tuning), kind="stable")[-3:]
        scale = np.abs(self._means[tuning, leading]).max() or 1.0
        return float(np.median(self._deviations(tuning)[leading]) / scale)

    def _sure_regrets(self, tuning: int) -> Floats:
        return self._means[tuning] - 2 * self._deviations(tuning) / np.sqrt(self._weight)

    def _deviations(self, tuning: int) -> Floats:
        return np.sqrt(np.maximum(self._squares[tuning] - self._means[tuning] ** 2, 0))


def worst_finalist(regrets: Floats) -> int:
    """The first row, unless the last is clearly worse: luck alone often flatters an erratic one."""
    first, last = regrets[0], regrets[-1]
    error = np.sqrt((first.var(ddof=1) + last.var(ddof=1)) / len(first))
    return len(regrets) - 1 if last.mean() - first.mean() > _CLEARLY * error else 0
