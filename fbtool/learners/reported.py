"""Checks what a user hands to an agent: a decision's losses or rewards, and proposals."""

import contextlib
import math
from array import array
from collections.abc import Hashable
from typing import Any

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.text import label_set, shown
from fbtool.units import Units

NodeValues = tuple[Any, Any]
"""A list of node numbers, and a list with a number for each."""

_NO_NUMBER = (OverflowError, TypeError, ValueError)
_SUM_TOLERANCE = 1e-4
"""A model's probabilities are often in single precision."""


def reported_values(
    given: Any,
    action: str,
    labels: tuple[str, ...],
    graph: FeedbackGraph,
    units: Units,
    allows_more: bool,
) -> "tuple[array[float], NodeValues | None]":
    """The values of the nodes with these labels, which `action` sees, in their order.

    A value may be left out only if its edge is uncertain. It is then NaN. If other nodes' values
    are allowed and given, the second result has all the values, as losses from 0 to 1.
    """
    if (values := _exactly(given, labels, units)) is not None:
        return values, None
    found = _by_label(given, graph, units)

    def refusal(label: str, fault: str) -> FbtoolError:
        sees = f"{shown(action)} sees {label_set(labels) if labels else 'nothing'}"
        return FbtoolError(f"the {units.noun} of {shown(label)} is {fault}: {sees}")

    if (others := found.keys() - labels) and not allows_more:
        raise refusal(min(others), "one too many")
    for node in labels:
        if node not in found and graph.probability(graph.index(action), graph.index(node)) == 1:
            raise refusal(node, "missing")
    everything = [*map(graph.index, found)], [*map(units.as_loss, found.values())]
    values = array("d", [found.get(label, math.nan) for label in labels])
    return values, everything if others else None


def _exactly(given: Any, labels: tuple[str, ...], units: Units) -> "array[float] | None":
    """The values if `given` has a valid one for just these labels. This is ten times faster."""
    try:
        values = array("d", map(given.get, labels))
    except (AttributeError, *_NO_NUMBER):
        return None
    for value in values:
        if not units.low <= value <= units.high:
            return None
    return values if len(given) == len(values) else None


def proposed(proposal: Any, graph: FeedbackGraph) -> NodeValues:
    """The actions of a proposal, which is a label or maps labels to chances, and their chances."""
    if not hasattr(proposal, "items"):
        if not isinstance(proposal, Hashable):
            raise FbtoolError(
                Argument("proposal"),
                f" is a label or maps labels to probabilities, and is no {type(proposal).__name__}",
            )
        return [graph.index(proposal)], [1.0]
    pairs = list(proposal.items())
    for label, chance in pairs:
        if not _is_in_range(chance, Units()):
            raise FbtoolError(
                f"the proposed probability of {shown(str(label))} is a number from 0 to 1, "
                f"not {shown(repr(chance))}"
            )
    total = sum(float(chance) for _, chance in pairs)
    if abs(total - 1) > _SUM_TOLERANCE:
        raise FbtoolError(f"the proposed probabilities sum to {total:.6g}, and must sum to 1")
    return [graph.index(label) for label, _ in pairs], [float(one) / total for _, one in pairs]


def _by_label(given: Any, graph: FeedbackGraph, units: Units) -> dict[str, float]:
    if not hasattr(given, "items"):
        raise FbtoolError(
            Argument("losses"), f" maps labels to numbers, and is no {type(given).__name__}"
        )
    found: dict[str, float] = {}
    for key, value in given.items():
        label = graph.label(graph.index(key))
        if label in found:
            raise FbtoolError(f"the {units.noun} of {shown(label)} is given twice")
        if not _is_in_range(value, units):
            raise FbtoolError(
                f"the {units.noun} of {shown(label)} is a number from {units.low:.15g} to "
                f"{units.high:.15g}, not {shown(repr(value))}"
            )
        found[label] = float(value)
    return found


def _is_in_range(value: Any, units: Units) -> bool:
    """By the same rule as `_exactly`: a number of any type, and no text."""
    with contextlib.suppress(*_NO_NUMBER):
        return units.low <= array("d", [value])[0] <= units.high
    return False
