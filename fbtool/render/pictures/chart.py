"""A line chart as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# Okabe and Ito's colours, which stay apart for colour-blind readers.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#666666"

Stroke = Literal["solid", "dashed", "dotted", "dashdot"]
"""In a chart, dotted is an upper bound and dashdot a lower one. Nothing else is drawn so."""
Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """A line. With no label it stays out of the legend; with no points it is only there."""

    points: Sequence[Point] = ()
    label: str = ""
    colour: str = GREY
    stroke: Stroke = "solid"
    marker: int | None = None
    """Which shape marks the points, if any. Shapes tell lines apart in black and white."""
    band: Sequence[tuple[float, float, float]] = ()
    """x, and the low and high end there."""
    weight: float = 1
    """Its thickness, against the usual one."""


@dataclass(frozen=True)
class Chart:
    """On logarithmic axes every coordinate is positive."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    logarithmic: bool = True
    log_x_only: bool = False
    rows: Sequence[str] = ()
    """Names for y = 0, −1, −2, …, in place of a scale."""
