"""Chooses the horizons of a measurement, from what runs of a few lengths have cost."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from fbtool.bounds.bound import first_horizon

HORIZONS = 5
LONGEST = 2**40
_WIDEST_SPAN = 2**14
_SMALL_BATCH = 64


def affordable(costs: Mapping[int, float], least_work: float, most_work: float) -> list[int]:
    """Evenly spread on a log scale, between the horizons at which a run costs so much."""
    shortest = min(costs)
    lengths, works = np.log(list(costs)), np.maximum.accumulate(np.log(list(costs.values())))
    lengths = np.append(lengths, lengths[-1] + 3)
    works = np.append(works, works[-1] + 3 * _growth(costs))
    low, high = np.exp(np.interp(np.log([least_work, most_work]), works, lengths))
    high = max(min(high, LONGEST), 4 * shortest)
    low = min(max(low, high / _WIDEST_SPAN), high / 4)
    return [max(_rounded(horizon), shortest) for horizon in np.geomspace(low, high, HORIZONS)]


def stretched(costs: Mapping[int, float], horizon: int, factor: float) -> int:
    """The horizon at which a run costs about `factor` times as much as at this one."""
    return _rounded(min(horizon * factor ** (1 / _growth(costs)), LONGEST))


def _growth(costs: Mapping[int, float]) -> float:
    """The power of T by which the cost grew last."""
    lengths, works = np.log(list(costs)), np.maximum.accumulate(np.log(list(costs.values())))
    return max(float((works[-1] - works[-2]) / (lengths[-1] - lengths[-2])), 0.25)


def centred_for_batches(
    horizons: list[int], batch: Callable[[int], float], shortest: int
) -> list[int]:
    """Where batches are small, move each horizon to the middle of the range of its batch size.

    Rounding a best batch size of 2.5 to 3 would bend the slope more than all the noise.
    """
    low, high = max(batch(horizons[0]), batch(shortest) + 1), batch(horizons[-1])
    if low > _SMALL_BATCH or high < low + 2:
        return horizons
    sizes = sorted({round(size) for size in np.geomspace(low, high, HORIZONS)})

    def first_with(size: int) -> int:
        return first_horizon(lambda horizon: batch(horizon) >= size, shortest, within=0.01)

    return [_rounded(math.sqrt(first_with(size) * first_with(size + 1))) for size in sizes]


def _rounded(horizon: float) -> int:
    return int(float(f"{horizon:.3g}"))
