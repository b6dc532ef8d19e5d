"""The edges that can be added to a graph, and their prices.

An edge is a *cell* of the adjacency matrix, the number source × K + target.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.io.prices import PriceList
from fbtool.sparse import Floats, Ints, Mask

NO_CELLS: Ints = np.zeros(0, dtype=np.int64)


def money(amount: float) -> float:
    """A sum of prices without its rounding error, so that 0.1 + 0.2 fits a budget of 0.3."""
    return float(f"{amount:.15g}")


@dataclass(frozen=True, eq=False)
class Market:
    """A price for every cell: 0 for an edge that is there, infinite for one that is not allowed."""

    graph: FeedbackGraph
    offers: Ints
    """The missing cells that have a price of their own, ascending."""
    offer_prices: Floats
    default: float
    """The price of every other missing cell: 1 if there is no price list, else infinite."""

    @classmethod
    def of(cls, graph: FeedbackGraph, listed: PriceList | None) -> Market:
        """For a price list of single, sure edges."""
        if listed is None:
            return cls(graph, NO_CELLS, np.zeros(0), 1.0)
        sources, targets, prices = listed[:3]
        cells = sources.astype(np.int64) * graph.node_count + targets
        order = cells.argsort()
        return cls(graph, cells[order], prices[order], math.inf).after(NO_CELLS)

    def after(self, bought: Ints) -> Market:
        """The market of the graph that has these cells too."""
        graph = self.improved(bought)
        missing = ~_places(_cells_of(graph), self.offers)[1]
        return Market(graph, self.offers[missing], self.offer_prices[missing], self.default)

    def improved(self, bought: Ints) -> FeedbackGraph:
        return self.graph.with_edges(*self.ends(bought)) if len(bought) else self.graph

    def cells(self, sources: Ints | int, targets: Ints | int) -> Ints:
        return np.asarray(sources, dtype=np.int64) * self.graph.node_count + targets

    def ends(self, cells: Ints) -> tuple[Ints, Ints]:
        return np.divmod(cells, self.graph.node_count)

    def reversed(self, cells: Ints) -> Ints:
        return self.cells(*self.ends(cells)[::-1])

    def prices(self, cells: Ints) -> Floats:
        prices = np.where(self.has(cells), 0, self.default)
        places, offered = _places(self.offers, cells)
        prices[offered] = self.offer_prices[places[offered]]
        return prices

    def cost(self, cells: Ints) -> float:
        return money(math.fsum(self.prices(cells).tolist()))

    def has(self, cells: Ints) -> Mask:
        return _places(self._present, cells)[1]

    def missing(self, cells: Ints) -> Ints:
        """Those of the cells that are no edges yet."""
        return cells[~self.has(cells)]

    @cached_property
    def listed(self) -> Ints:
        """The cells whose price is not the default."""
        return np.concatenate((self._present, self.offers))

    @property
    def is_open(self) -> bool:
        """Whether every edge may be added."""
        return self.default < math.inf

    def for_sale(self) -> Ints:
        """Every cell that can be bought, which in an open market takes K² steps."""
        return self.missing(np.arange(self.graph.node_count**2)) if self.is_open else self.offers

    @cached_property
    def _present(self) -> Ints:
        return _cells_of(self.graph)


def _cells_of(graph: FeedbackGraph) -> Ints:
    sources, targets = graph.edge_arrays()
    return sources.astype(np.int64) * graph.node_count + targets


def _places(ascending: Ints, cells: Ints) -> tuple[Ints, Mask]:
    """Where each cell is in an ascending array, and whether it is there."""
    places = ascending.searchsorted(cells)
    return places, ascending.searchsorted(cells, side="right") > places
