"""How fast regret grew in a sweep over T."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fbtool.sim.results import Simulation, SimulationResult, Value


@dataclass(frozen=True)
class Slope:
    """The least-squares slope of log mean regret on log T, for one learner.

    `sweep` has the other swept values. `fitted` is None unless every mean regret is above 0.
    `predicted` is Table 1's upper exponent, which is for the worst losses.
    """

    label: str
    sweep: Mapping[str, Value]
    fitted: float | None
    stderr: float | None
    predicted: Fraction


def fitted_slopes(result: SimulationResult) -> list[Slope]:
    """One for each learner and setting that finished two horizons or more.

    >>> from fbtool.sim import simulate
    >>> sweep = {"T": [100, 1000]}
    >>> result = simulate("bandit:2", "constant", means=[1, 0], sweep=sweep, runs=2)
    >>> round(fitted_slopes(result)[0].fitted, 6)
    1.0
    """
    lines: dict[tuple[str, tuple[tuple[str, Value], ...]], list[Simulation]] = {}
    for one in result.simulations:
        if "T" in one.sweep and one.runs == result.provenance.settings["runs"]:
            others = tuple(pair for pair in one.sweep.items() if pair[0] != "T")
            lines.setdefault((one.label, others), []).append(one)
    return [
        Slope(label, dict(others), *_fit(line), line[0].expected)
        for (label, others), line in lines.items()
        if len(line) > 1
    ]


def _fit(line: list[Simulation]) -> tuple[float | None, float | None]:
    regrets = np.array([one.regret.values for one in line])
    means, logs = regrets.mean(axis=1), np.log([float(one.sweep["T"]) for one in line])
    if (means <= 0).any():
        return None, None
    weights = (logs - logs.mean()) / ((logs - logs.mean()) ** 2).sum()
    # The delta method, run by run, since run r shares its random numbers between horizons.
    shares = weights / means @ regrets
    stderr = float(shares.std(ddof=1) / np.sqrt(len(shares))) if len(shares) > 1 else None
    return float(weights @ np.log(means)), stderr
