"""Losses that scatter normally around the user's means, and are clipped to the range."""

import math
from statistics import NormalDist

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.sparse import Floats
from fbtool.text import shown

_density = np.vectorize(NormalDist().pdf)
_below = np.vectorize(NormalDist().cdf)
"""The chance that a standard normal draw is below a number."""


def noise_deviation(text: str | None, width: float) -> float | None:
    """From "constant" or "gaussian:SD", as a share of the range's `width`. None for "bernoulli"."""
    name, colon, number = (part.strip() for part in str(text).lower().partition(":"))
    if text is None or (name in ("bernoulli", "constant") and not colon):
        return 0.0 if name == "constant" else None
    try:
        deviation = float(number) / width
    except ValueError:
        deviation = math.nan
    if name != "gaussian" or not 1e-6 <= deviation <= 10:
        raise FbtoolError(
            Argument("noise"),
            " is bernoulli, constant, or gaussian:SD with a standard deviation SD from "
            f"{1e-6 * width:g} to {10 * width:g}; not {shown(str(text))}",
        )
    return deviation


def clipped_means(centres: Floats, deviation: float) -> Floats:
    """The means of normal draws around these centres, after clipping to [0, 1] has moved them."""
    if not deviation:
        return centres
    low, high = -centres / deviation, (1 - centres) / deviation
    inside = centres * (_below(high) - _below(low))
    return np.asarray(inside + deviation * (_density(low) - _density(high)) + _below(-high))
