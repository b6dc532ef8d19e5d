"""Checks the losses or rewards that a user reports for a decision."""

import contextlib
from array import array
from collections.abc import Hashable
from typing import Any

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.text import label_set, shown
from fbtool.units import Units

_NO_NUMBER = (OverflowError, TypeError, ValueError)


def reported_values(
    given: Any, action: str, labels: tuple[str, ...], graph: FeedbackGraph, units: Units
) -> "array[float]":
    """The values of the nodes with these labels, which `action` sees, in their order."""
    try:  # The usual case first, as it is ten times faster.
        values = array("d", map(given.get, labels))
        low, high, is_plain = units.low, units.high, len(given) == len(values)
        for value in values:
            if not low <= value <= high:
                is_plain = False
        if is_plain:
            return values
    except (AttributeError, *_NO_NUMBER):
        pass
    found = _by_label(given, graph, units)
    sees = f"{shown(action)} sees {label_set(labels) if labels else 'nothing'}"
    for label in found.keys() - labels:
        raise FbtoolError(f"the {units.noun} of {shown(label)} is one too many: {sees}")
    if missing := [label for label in labels if label not in found]:
        raise FbtoolError(f"the {units.noun} of {shown(missing[0])} is missing: {sees}")
    return array("d", map(found.__getitem__, labels))


def _by_label(given: Any, graph: FeedbackGraph, units: Units) -> dict[Hashable, float]:
    if not hasattr(given, "items"):
        raise FbtoolError(
            Argument("losses"), f" maps labels to numbers, and is no {type(given).__name__}"
        )
    found: dict[Hashable, float] = {}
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
    """By the same rule as the usual case: a number of any type, and no text."""
    with contextlib.suppress(*_NO_NUMBER):
        return units.low <= array("d", [value])[0] <= units.high
    return False
