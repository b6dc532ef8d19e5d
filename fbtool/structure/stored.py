"""A graph's numbers as JSON. A search under a time limit can end elsewhere, so files keep them."""

from collections.abc import Mapping
from typing import Any

from fbtool.graph import FeedbackGraph
from fbtool.json_form import flattened, rebuilt
from fbtool.structure.classes import classify
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.survey import SYMBOLS, Structure
from fbtool.structure.uncertain import Uncertainty


def numbers_of(structure: Structure) -> dict[str, Any]:
    parts: dict[str, Any] = structure.numbers
    if structure.uncertainty:
        parts["uncertainty"] = structure.uncertainty
    return {name: flattened(one, without=["graph"]) for name, one in parts.items()}


def structure_from(graph: FeedbackGraph, numbers: Mapping[str, Any]) -> Structure:
    """The structure with these numbers. Nothing is solved again."""
    kinds = {name: FractionalNumber if name == "delta_star" else Number for name in SYMBOLS}
    found = {name: rebuilt(kind, numbers[name], graph=graph) for name, kind in kinds.items()}
    if any(number.witness is None for number in found.values() if number):  # Looks each node up.
        raise LookupError
    uncertainty = rebuilt(Uncertainty, numbers.get("uncertainty"), graph=graph)
    return Structure(graph, classify(graph), **found, uncertainty=uncertainty)
