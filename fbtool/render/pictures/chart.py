"""A line chart as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fbtool.render.inline import Text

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
    label: Text = ""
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

    title: Text
    x_label: Text
    y_label: Text
    series: Sequence[Series]
    logarithmic: bool = True
    log_x_only: bool = False
    rows: Sequence[Text] = ()
    """Names for y = 0, −1, −2, …, in place of a scale."""
    x_ticks: Sequence[tuple[float, str]] = ()
    """Places with their names, in place of the usual ones."""
