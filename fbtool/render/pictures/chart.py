"""A line chart as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

# Okabe and Ito's colours, which stay apart for colour-blind readers.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#666666"

Stroke = Literal["solid", "dashed", "dotted", "dashdot"]
"""In a chart, dotted is an upper bound and dashdot a lower one. Nothing else is drawn so."""
Point = tuple[float, float]


class Mean(NamedTuple):
    """A mean at x, and the ends of its band."""

    x: float
    mean: float
    low: float
    high: float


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
    log_x: bool = False
    log_y: bool = False
    rows: Sequence[str] = ()
    """Names for y = 0, −1, −2, …, in place of a scale."""


def measured(means: Sequence[Mean], label: str, place: int, logarithmic: bool = False) -> Series:
    """Means in their band, in the colour and with the marker of this place in the legend."""
    means = [one for one in means if one.mean > 0 or not logarithmic]
    band = [(one.x, one.low, one.high) for one in means]
    if logarithmic:  # Such an axis has no 0, so a band that reaches it ends below everything else.
        floor = min((y for one in means for y in (one.mean, one.low) if y > 0), default=0) / 3
        band = [(x, low if low > 0 else floor, max(high, floor)) for x, low, high in band]
    points = [(one.x, one.mean) for one in means]
    return Series(points, label, PALETTE[place % len(PALETTE)], marker=place, band=band)


def interval_row(
    y: float, low: float, high: float, mean: float | None, colour: str
) -> list[Series]:
    """A rule along one of a chart's `rows`, with a dot at the mean."""
    dots = [] if mean is None else [(mean, y)]
    return [Series([(low, y), (high, y)], colour=colour), Series(dots, colour=colour, marker=0)]
