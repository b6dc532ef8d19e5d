"""What a price list offers: single edges, higher probabilities, and named bundles of those."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.prices import PriceList, read_prices
from fbtool.limits import MAX_PRICE
from fbtool.sparse import Floats, Ints
from fbtool.text import shown
from fbtool.whatif import edge_text

Costs: TypeAlias = str | os.PathLike[str] | Mapping[Any, Any]
"""A price file, or a mapping from an edge to its price and from a name to (price, edges)."""

MOST_ITEMS = 10_000


@dataclass(frozen=True, eq=False)
class Item:
    """One thing to buy: a bundle if it has a name, and else one edge.

    It raises the edges source × K + target in `cells` to these probabilities.
    """

    name: str
    price: float
    cells: Ints
    probabilities: Floats


def raised(items: Sequence[Item]) -> tuple[Ints, Floats]:
    """The cells that these items raise, ascending, each with the highest probability on offer."""
    cells = np.concatenate([np.zeros(0, np.int64), *(item.cells for item in items)])
    chances = np.concatenate([np.zeros(0), *(item.probabilities for item in items)])
    order = np.argsort(-chances)
    distinct, firsts = np.unique(cells[order], return_index=True)
    return distinct, chances[order[firsts]]


def items_of(graph: FeedbackGraph, listed: PriceList | None) -> list[Item]:
    """Those that would change the graph, cheapest first. With no list, a sure edge costs 1."""
    size = graph.node_count
    count = size**2 if listed is None else len({*listed.bundles} - {""}) + listed.bundles.count("")
    if count > MOST_ITEMS:
        raise FbtoolError(
            f"with bundles or probabilities, the limit is {MOST_ITEMS:,} things to choose from, "
            f"and here are {count:,}; list fewer in ",
            Argument("costs"),
        )
    if listed is None:
        sources, targets = np.divmod(np.arange(count), size)
        listed = PriceList(sources, targets, np.ones(count), np.ones(count), [""] * count)
    sources, targets, prices, chances, names = listed
    present = list(map(graph.probability, sources.tolist(), targets.tolist()))
    groups: dict[str | int, list[int]] = {}
    for row in np.flatnonzero(chances > present).tolist():
        groups.setdefault(names[row] or row, []).append(row)
    cells = sources.astype(np.int64) * size + targets
    items = (
        Item(names[rows[0]], float(prices[rows[0]]), cells[rows], chances[rows])
        for rows in groups.values()
    )
    return sorted(items, key=lambda item: item.price)


def price_list(graph: FeedbackGraph, costs: Costs) -> PriceList:
    if isinstance(costs, str | os.PathLike):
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
