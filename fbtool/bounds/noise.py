"""How a round's loss scatters around the mean that the user gave. Losses are from 0 to 1."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.sparse import Floats
from fbtool.text import shown

_erfc = np.vectorize(math.erfc, otypes=[float])
_FAR_TAIL = -30.0
"""Below this, the normal distribution function is too near underflow to take its logarithm."""


@dataclass(frozen=True)
class Noise:
    """With no `deviation`, a loss is 0 or 1. Otherwise it is normal, and clipped to [0, 1].

    Clipping moves the mean, so the value that the user gave is called the *centre* here.
    """

    deviation: float | None = None

    @classmethod
    def of(cls, text: str | None, width: float) -> Noise:
        """From "bernoulli", "constant" or "gaussian:SD", where the user's range has this width."""
        name, colon, number = (part.strip() for part in str(text).lower().partition(":"))
        if text is None or (name in ("bernoulli", "constant") and not colon):
            return cls(0.0 if name == "constant" else None)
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
        return cls(deviation)

    def means(self, centres: Floats) -> Floats:
        if not self.deviation:
            return centres
        low, high = -centres / self.deviation, (1 - centres) / self.deviation
        inside = centres * (_below(high) - _below(low))
        return inside + self.deviation * (_density(low) - _density(high)) + _below(-high)

    def divergence(self, true: Floats, other: Floats) -> Floats:
        """The Kullback–Leibler divergence of one loss, between different centres."""
        shift = other - true
        if self.deviation is None:
            with np.errstate(divide="ignore", invalid="ignore"):
                # log1p keeps the digits of a small shift, whose two terms nearly cancel.
                ones = np.where(true > 0, true * np.log1p(-shift / other), 0)
                zeros = np.where(true < 1, (1 - true) * np.log1p(shift / (1 - other)), 0)
            return ones + zeros
        if self.deviation == 0:
            return np.full_like(shift, np.inf)
        low, high = -true / self.deviation, (1 - true) / self.deviation
        shift = shift / self.deviation
        inside = shift**2 / 2 * (_below(high) - _below(low))
        inside -= shift * (_density(low) - _density(high))
        at_zero = _below(low) * (_log_below(low) - _log_below(low - shift))
        at_one = _below(-high) * (_log_below(-high) - _log_below(shift - high))
        return inside + at_zero + at_one


def _density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def _below(z: Floats) -> Floats:
    """The chance that a standard normal draw is below z."""
    return np.asarray(_erfc(-z / math.sqrt(2))) / 2


def _log_below(z: Floats) -> Floats:
    far = np.minimum(z, _FAR_TAIL)
    series = -far * far / 2 - np.log(-far * math.sqrt(2 * math.pi)) + np.log1p(3 / far**4 - far**-2)
    return np.where(z < _FAR_TAIL, series, np.log(_below(np.maximum(z, _FAR_TAIL))))
