"""Read what is for sale, from a price file or a mapping."""

import math
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.prices import PriceList, read_prices
from fbtool.io.source import is_frame
from fbtool.limits import MAX_PRICE
from fbtool.text import shown
from fbtool.whatif import edge_text

Costs: TypeAlias = str | os.PathLike[str] | Mapping[Any, Any]
"""A price file or data frame, or a mapping from edges to prices and names to (price, edges)."""


def price_list(graph: FeedbackGraph, costs: Costs) -> PriceList:
    if isinstance(costs, str | os.PathLike) or is_frame(costs):
        listed = read_prices(costs, graph)
    elif hasattr(costs, "items"):
        listed = _from_mapping(graph, costs)
    else:
        raise FbtoolError(
            Argument("costs"),
            f" is a path or a mapping from (source, target) to price, not a {type(costs).__name__}",
        )
    if listed.prices.max(initial=0) > MAX_PRICE:
        row = listed.prices.argmax()
        edge = edge_text(*graph.labels_of([listed.sources[row], listed.targets[row]]))
        name = shown(listed.bundles[row]) if listed.bundles[row] else edge
        raise FbtoolError(f"the price of {name} is above fbtool's limit of {MAX_PRICE:,}")
    return listed


def _from_mapping(graph: FeedbackGraph, costs: Mapping[Any, Any]) -> PriceList:
    rows: dict[tuple[int, int, float, str], float] = {}
    for key, value in costs.items():
        name, price, edges = "", value, [key]
        if isinstance(key, str) and isinstance(value, tuple | list) and len(value) == 2:
            name, (price, edges) = key, value
        for edge in edges if isinstance(edges, Iterable) else [edges]:
            if not (isinstance(edge, tuple | list) and len(edge) in (2, 3)):
                raise FbtoolError(
                    f"a price is for a (source, target) pair, not {shown(repr(edge))}; a third "
                    "item is a probability, and a bundle is name: (price, edges)"
                )
            source, target, chance = (*edge, 1)[:3]
            what = shown(name) if name else edge_text(source, target)
            if not (isinstance(price, Real) and 0 <= float(price) < math.inf):
                fault = f"is a number, 0 or more, not {shown(repr(price))}"
                raise FbtoolError(f"the price of {what} {fault}")
            if not (isinstance(chance, Real) and 0 < float(chance) <= 1):
                fault = f"is above 0 and at most 1, not {shown(repr(chance))}"
                raise FbtoolError(f"a probability of {what} {fault}")
            row = graph.index(source), graph.index(target), float(chance), name
            if row in rows and not name:
                raise FbtoolError(f"{what} has two prices")
            rows[row] = float(price)
    sources, targets = np.array([row[:2] for row in rows], dtype=np.int64).reshape(-1, 2).T
    prices, chances = np.array(list(rows.values())), np.array([row[2] for row in rows])
    return PriceList(sources, targets, prices, chances, [row[3] for row in rows])
