"""Decide whether the numbers on a graph's edges are probabilities, or weights to ignore.

Files, arrays, data frames and networkx graphs all follow these rules.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from fbtool.errors import Argument, FbtoolError
from fbtool.sparse import Floats, Mask

if TYPE_CHECKING:
    import networkx as nx

Weights = Literal["probabilities", "ignore"]
WEIGHTS = get_args(Weights)

PROBABILITY_NAMES = ".*probabilit(?:y|ies).*|proba?|chance"
"""A pattern for the names of a column or an attribute that needs no `weights` argument."""

OR_IGNORE = ("; to count every edge as sure, give ", Argument("weights", "ignore"))

LEAST_PROBABILITY = 1e-40
"""A smaller one counts as 0. No game is long enough to tell, and its reciprocal could overflow."""

_ALMOST_ONE = 1 + 1e-6
"""A sum such as `np.eye(50) + 1e-9`, or single precision, can leave 1 slightly too large."""


def require_weights(weights: object) -> None:
    if weights is not None and weights not in WEIGHTS:
        raise FbtoolError(Argument("weights"), f" is {' or '.join(WEIGHTS)}, not {weights!r}")


def are_probabilities(values: NDArray[Any]) -> Mask:
    return (values >= 0) & (values <= _ALMOST_ONE)


def chance_within(probabilities: Any, rounds: int) -> Floats:
    """The chance that an edge is present in at least one of so many rounds.

    >>> chance_within(np.array([1, 0.5]), 2)
    array([1.  , 0.75])
    """
    with np.errstate(divide="ignore"):
        return probabilities if rounds == 1 else -np.expm1(rounds * np.log1p(-probabilities))


def matrix_probabilities(entries: NDArray[Any], weights: Weights | None) -> Floats | None:
    """The probabilities that a matrix's finite nonzero entries give, or None if they are weights.

    If at least half of them could be probabilities, the others are taken for mistakes and refused.

    >>> matrix_probabilities(np.array([1, 0.5]), None), matrix_probabilities(np.array([2, 7]), None)
    (array([1. , 0.5]), None)
    """
    require_weights(weights)
    if weights == "ignore" or (entries == 1).all():
        return None
    fitting = are_probabilities(entries)
    if weights is None and not ((entries[fitting] < 1).any() and fitting.mean() >= 0.5):
        return None
    if not fitting.all():
        fault = f"the matrix seems to hold probabilities, but {entries[~fitting][0]:.15g} is"
        raise FbtoolError(f"{fault} outside [0, 1]", *OR_IGNORE)
    return np.minimum(entries, 1, dtype=float)


def listed_probabilities(values: Floats, what: str, weights: Weights | None) -> Floats | None:
    """The probabilities that a list's weights give, or None. NaN stands for an edge without one.

    Without `weights`, values that could all be probabilities are refused as in doubt.
    """
    if weights is not None:
        return np.where(np.isnan(values), 1.0, values) if weights == "probabilities" else None
    given = values[~np.isnan(values)]
    if are_probabilities(given).all() and ((given > 0) & (given < 1)).any():
        raise FbtoolError(
            f"{what} may be the edges' probabilities, since none is outside [0, 1]; give ",
            *(Argument("weights", "probabilities"), " or ", Argument("weights", "ignore")),
        )
    return None


def probability_attribute(graph: nx.Graph, weights: Weights | None) -> str | None:
    """The attribute that holds the probabilities of a networkx graph's edges, if one does."""
    require_weights(weights)
    keys = {key: str(key).lower() for *_, values in graph.edges(data=True) for key in values}
    named = [key for key, name in keys.items() if re.fullmatch(PROBABILITY_NAMES, name)]
    usual = ("weight", "p", "value", "label")
    weighing = [key for wanted in usual for key, name in keys.items() if name == wanted]
    if weights == "ignore":
        return None
    if len(named) > 1:
        raise FbtoolError(f"both {named[0]} and {named[1]} may be the probability", *OR_IGNORE)
    if named or (weights and weighing):
        return str([*named, *weighing][0])
    if weights and keys:
        raise FbtoolError(Argument("weights", weights), " needs an attribute called weight")
    for key in weighing:
        try:
            values = np.array([value for *_, value in graph.edges(data=key)], dtype=float)
        except (TypeError, ValueError):
            continue  # They are not all numbers.
        listed_probabilities(values, f"the values of the attribute {key}", None)
    return None
