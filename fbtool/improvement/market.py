"""What can be added to a graph, and at what price.

Each thing for sale is an *item*, and has a number. A single sure edge has the number of its *cell*
in the adjacency matrix, source × K + target. The numbers from K² on are those of the bundles.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.io.prices import PriceList
from fbtool.sparse import Floats, Ints, Mask

NO_CELLS: Ints = np.zeros(0, dtype=np.int64)


def money(amount: float) -> float:
    """A sum of prices without its rounding error, so that 0.1 + 0.2 fits a budget of 0.3."""
    return float(f"{amount:.15g}")


class Bundle(NamedTuple):
    """Edges that one payment raises to these probabilities.

    An edge that is sold alone, at a probability below 1, is a bundle without a name.
    """

    name: str
    cells: Ints
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Market:
    """A price for every item: 0 for a sure edge of the graph, infinite if it is not for sale."""

    graph: FeedbackGraph
    offers: Ints
    """The items that have a price of their own and would change the graph, ascending."""
    offer_prices: Floats
    default: float
    """The price of every other cell: 1 if there is no price list, else infinite."""
    bundles: dict[int, Bundle] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: FeedbackGraph, listed: PriceList | None) -> Market:
        unpriced = cls(graph, NO_CELLS, np.zeros(0), 1.0)
        if listed is None:
            return unpriced
        sources, targets, prices, chances, names = listed
        cells = unpriced.cells(sources, targets)
        is_single = (chances == 1) & (np.array(names, dtype=object) == "")
        rows_of: dict[str | int, list[int]] = {}
        for row in np.flatnonzero(~is_single).tolist():
            if chances[row] > graph.probability(sources[row], targets[row]):
                rows_of.setdefault(names[row] or row, []).append(row)
        items, bundles = np.where(is_single & ~unpriced.has(cells), cells, -1), {}
        for item, rows in enumerate(rows_of.values(), start=graph.node_count**2):
            items[rows[0]], bundles[item] = item, Bundle(names[rows[0]], cells[rows], chances[rows])
        order = items.argsort()[(items < 0).sum() :]
        return cls(graph, items[order], prices[order], math.inf, bundles)

    def single_edges_for(self, graph: FeedbackGraph) -> Market:
        """The same prices for a sure graph on the same nodes. Bundles are left out."""
        kept = (self.offers < graph.node_count**2) & ~Market.of(graph, None).has(self.offers)
        return Market(graph, self.offers[kept], self.offer_prices[kept], self.default)

    @property
    def is_open(self) -> bool:
        """Whether every edge may be added."""
        return self.default < math.inf

    @property
    def item_count(self) -> int:
        return self.graph.node_count**2 - len(self._sure) if self.is_open else len(self.offers)

    def for_sale(self) -> Ints:
        """Every item that can be bought, which in an open market takes K² steps."""
        return self.missing(np.arange(self.graph.node_count**2)) if self.is_open else self.offers

    def prices(self, items: Ints) -> Floats:
        prices = np.where(self.has(items), 0, self.default)
        places, offered = _find(self.offers, items)
        prices[offered] = self.offer_prices[places[offered]]
        return prices

    def cost(self, items: Ints) -> float:
        return money(math.fsum(self.prices(items).tolist()))

    def bundles_among(self, items: Ints) -> list[Bundle]:
        return [self.bundles[item] for item in items[items >= self.graph.node_count**2].tolist()]

    def edges(self, items: Ints) -> tuple[Ints, Floats | None]:
        """The cells that the items raise, ascending, with their probabilities unless all are 1."""
        singles = items[items < self.graph.node_count**2]
        bundles = [Bundle("", singles, np.ones(len(singles))), *self.bundles_among(items)]
        cells = np.concatenate([bundle.cells for bundle in bundles])
        chances = np.concatenate([bundle.probabilities for bundle in bundles])
        # Of an edge that is bought twice, the higher probability counts.
        order = np.argsort(-chances, kind="stable")
        cells, firsts = np.unique(cells[order], return_index=True)
        chances = chances[order[firsts]]
        return cells, chances if (chances < 1).any() else None

    def improved(self, items: Ints) -> FeedbackGraph:
        cells, chances = self.edges(items)
        return self.graph.with_edges(*self.ends(cells), chances) if len(items) else self.graph

    def cells(self, sources: Ints | int, targets: Ints | int) -> Ints:
        return np.asarray(sources, dtype=np.int64) * self.graph.node_count + targets

    def ends(self, cells: Ints) -> tuple[Ints, Ints]:
        return np.divmod(cells, self.graph.node_count)

    def reversed(self, cells: Ints) -> Ints:
        return self.cells(*self.ends(cells)[::-1])

    def has(self, cells: Ints) -> Mask:
        return _find(self._sure, cells)[1]

    def missing(self, cells: Ints) -> Ints:
        """Those of the cells that are not yet sure edges."""
        return cells[~self.has(cells)]

    @cached_property
    def listed(self) -> Ints:
        """The items whose price is not the default."""
        return np.concatenate((self._sure, self.offers))

    @cached_property
    def _sure(self) -> Ints:
        return self.cells(*self.graph.edge_arrays())[self.graph.edge_probabilities() == 1]


def _find(ascending: Ints, items: Ints) -> tuple[Ints, Mask]:
    """Where each item is in an ascending array, and whether it is there."""
    places = ascending.searchsorted(items)
    return places, ascending.searchsorted(items, side="right") > places
