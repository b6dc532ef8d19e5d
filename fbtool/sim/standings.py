"""Which tuning is best and which instance worst, judged from a few pilot runs on each rung."""

import numpy as np

from fbtool.sparse import Floats

_MEMORY = 0.7
"""The weight that earlier rungs keep on the next one."""
_CLEARLY = 3


class Standings:
    """Pilot regrets by tuning and instance, each relative to its own rung's typical regret.

    Tunings and gaps scale with the horizon, so shorter games say much about the next one.
    """

    def __init__(self, tunings: int, instances: int) -> None:
        self._weight = 0.0
        self._means = np.zeros((tunings, instances))
        self._squares = np.zeros((tunings, instances))

    def add(self, regrets: Floats, weight: float) -> None:
        """Take in regrets by tuning, instance and run."""
        scale = np.median(np.abs(regrets.mean(axis=2))) or np.abs(regrets).max() or 1.0
        relative = regrets / scale
        self._weight = _MEMORY * self._weight + weight
        self._means += (relative.mean(axis=2) - self._means) * weight / self._weight
        self._squares += ((relative**2).mean(axis=2) - self._squares) * weight / self._weight

    def best_tuning(self) -> int:
        return int(self._means.max(axis=1).argmin())

    def finalists(self, tuning: int) -> list[int]:
        """The instance that is most surely bad, then the worst on average if that is another."""
        means = self._means[tuning]
        sure = means - 2 * self._deviations(tuning) / np.sqrt(self._weight)
        return list(dict.fromkeys((int(sure.argmax()), int(means.argmax()))))

    def spread(self, tuning: int) -> float:
        """The relative deviation of one run, on the more erratic of the leading instances."""
        means, deviations = self._means[tuning], self._deviations(tuning)
        scale = abs(means.max()) or 1.0
        leading = means + deviations >= means.max() - scale / 4
        return float(deviations[leading].max() / scale)

    def _deviations(self, tuning: int) -> Floats:
        return np.sqrt(np.maximum(self._squares[tuning] - self._means[tuning] ** 2, 0))


def worst_finalist(regrets: Floats) -> int:
    """The first row, unless the last is clearly worse: luck alone often flatters an erratic one."""
    first, last = regrets[0], regrets[-1]
    error = np.sqrt((first.var(ddof=1) + last.var(ddof=1)) / len(first))
    return len(regrets) - 1 if last.mean() - first.mean() > _CLEARLY * error else 0
