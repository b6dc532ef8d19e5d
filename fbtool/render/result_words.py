"""Phrases about a simulation or a check that the terminal, the app and the documents share."""

import decimal
import math

from fbtool.sim.results import Check, Estimate
from fbtool.text import amount

NOTHING = "–"


def estimate_text(estimate: Estimate | None) -> str:
    if estimate is None:
        return NOTHING
    if estimate.stderr is None:
        return amount(estimate.mean)
    # Both to the error's second digit.
    digits = 1 - math.floor(math.log10(estimate.stderr)) if estimate.stderr > 1e-9 else 2
    pair = (estimate.mean, estimate.stderr)
    return " ± ".join(f"{round(value, digits):,.{max(digits, 0)}f}" for value in pair)


def upper_bound_text(bound: float | None) -> str:
    return NOTHING if bound is None else amount(bound, decimal.ROUND_CEILING)


def prediction(check: Check) -> str:
    return f"{'≤' if check.side == 'upper' else '≥'} {check.expected}"


def slope_text(check: Check) -> str:
    if check.slope is None or check.interval is None:
        return NOTHING
    return f"{check.slope:.3f} [{check.interval[0]:.3f}, {check.interval[1]:.3f}]"


def is_as_hoped(check: Check) -> bool:
    """A control is false on purpose, so it should come out inconsistent."""
    return check.verdict == ("inconsistent" if check.claim == "control" else "consistent")
