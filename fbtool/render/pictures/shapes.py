"""The shapes of a graph's drawing, in points, with x + iy for a position and y upward."""

import math
from dataclasses import dataclass

from fbtool.render.pictures.marks import Style

FONT_SIZE = 9.0
EDGE_THICKNESS = 0.7

Curve = tuple[complex, complex, complex, complex]
"""A cubic Bézier curve: its start, its two control points and its end."""


@dataclass(frozen=True)
class Node:
    """An ellipse, which is a circle if the label is short."""

    centre: complex
    width: float
    height: float
    label: str
    style: Style

    def radii_to(self, point: complex) -> float:
        """How far a point is from the centre, on a scale where the border is at 1."""
        offset = point - self.centre
        return 2 * math.hypot(offset.real / self.width, offset.imag / self.height)

    def border_towards(self, point: complex) -> complex:
        return self.centre + (point - self.centre) / self.radii_to(point)


@dataclass(frozen=True)
class Arrow:
    """It runs from border to border. Two opposite edges share one."""

    source: int
    target: int
    curve: Curve
    colour: str
    both_ways: bool = False
    straight: bool = False


@dataclass(frozen=True)
class Drawing:
    """`nodes` are the graph's, in order, then a matrix's other shapes, then the legend's."""

    nodes: list[Node]
    arrows: list[Arrow]
    notes: list[tuple[complex, str]]
    """Lines of text, each with the middle of its left end."""
    low: complex
    high: complex

    @property
    def size(self) -> complex:
        return self.high - self.low


def along(curve: Curve) -> list[complex]:
    """Seventeen points of the curve, from end to end."""
    a, b, c, d = curve
    return [
        (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
        for t in (step / 16 for step in range(17))
    ]
