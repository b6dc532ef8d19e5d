"""The best guarantee found at each cost."""

import bisect
import math

import numpy as np

from fbtool.improvement.results import Point

_POINTS_OF_A_MOVE = 12


def spread(count: int) -> list[int]:
    """Which of so many ever dearer purchases to analyse: a few, from the last to the first."""
    places = np.linspace(count - 1, 0, min(count, _POINTS_OF_A_MOVE))
    return [round(place) for place in places.tolist()]


class Frontier:
    """Purchases within a budget, each dearer and better than the one before."""

    def __init__(self, most: float) -> None:
        self.most = most
        self.points: list[Point] = []

    def at(self, cost: float) -> float:
        """The least guarantee that this much is known to buy."""
        place = bisect.bisect_right(self.points, cost, key=lambda point: point.cost)
        return self.points[place - 1].guarantee if place else math.inf

    def add(self, new: Point) -> None:
        if new.cost <= self.most and new.guarantee < self.at(new.cost):
            cheaper = [old for old in self.points if old.cost < new.cost]
            better = [old for old in self.points if old.guarantee < new.guarantee]
            self.points = [*cheaper, new, *better]
