"""Tables of the prices of edges, of their probabilities, and of bundles of them."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.amounts import read_amounts
from fbtool.io.cells import Cells
from fbtool.io.edge_probabilities import headed_probabilities
from fbtool.io.edge_rows import EdgeRows
from fbtool.io.header import INDEX, Layout, below, columns_called, commented_layout, named_columns
from fbtool.io.source import Source, blaming, load
from fbtool.io.table import COMMAS, TITLE_ROWS, TextTable
from fbtool.io.value_tables import made_up_names, side_table
from fbtool.probabilities import PROBABILITY_NAMES
from fbtool.sparse import Floats, Ints, Mask
from fbtool.text import shown

_PRICE = "(?:price|cost)s?"
_BUNDLE = "bundles?|bundle(?:name|id)"
_AMOUNT = re.compile(r"(?:[A-Z]{3} |[A-Z]{1,2}\$)?\W*\d")
"""How a price starts, and a column's name does not."""
_TWO_NUMBERS = re.compile(rb"\D*(?:(?P<thousands>[1-9]\d{0,2},\d{3}(?:\.\d+)?)|[\d.]+,[\d.]+)")
_USUAL_HEADER = "name the columns source, target and price"
_IF_HEADER = f"if it is a header, {_USUAL_HEADER}; if a title, start it with #"
_CUT_PRICE = "may have a price cut at its comma; write prices as 1200 or 2.5, in the last column"


class PriceList(NamedTuple):
    """A row an edge, by node number. The rows of a bundle all have its name and its one price."""

    sources: Ints
    targets: Ints
    prices: Floats
    probabilities: Floats
    bundles: list[str]
    """Blank for an edge that is sold alone."""


def read_prices(path: Source, graph: FeedbackGraph) -> PriceList:
    r"""Read an edge table whose third column, or the one headed price or cost, is a price.

    Columns headed probability and bundle are read too.

    Args:
        path: A path, a binary file, or "-" for standard input.
        graph: The graph whose labels the rows use.

    Returns:
        Its rows, in the file's order.

    >>> from io import BytesIO
    >>> read_prices(BytesIO(b"b a 2.5\n"), FeedbackGraph.from_edges([("a", "b")]))[:3]
    (array([1], dtype=int32), array([0], dtype=int32), array([2.5]))
    """
    with blaming(path):
        table = side_table(load(path))
        nodes = {label: node for node, label in enumerate(graph.labels)}
        layout = _price_layout(table, nodes)
        if layout.first_row >= len(table.head):
            raise FbtoolError("it has no prices; a row is a source, a target and a price")
        column = _price_column(table, layout)
        rows = EdgeRows(table, layout)
        body = rows.body
        prices = read_amounts(table, layout.first_row, np.array([column])).ravel()
        ends = np.array([nodes.get(str(label), -1) for label in rows.labels], np.int32)[rows.ends]
        wide = body.widths > max(len(layout.names), column + 1)
        body.refuse(wide, "has more cells than expected; name every column, and quote separators")
        label = shown(str(rows.labels[rows.ends[ends.argmin()]]))
        unknown = np.minimum(ends[::2], ends[1::2]) < 0
        advice = f"; {_IF_HEADER}" * bool(unknown[0] and not layout.header and np.isnan(prices[0]))
        body.refuse(unknown, f"names {label}, which is no node of the graph{advice}")
        bundles = np.full(len(body), "", object)
        if (bundle_column := layout.only_called(_BUNDLE)) is not None:
            bundles = body.column(bundle_column).mapped(str, object)
        _, firsts, groups = np.unique(bundles, return_index=True, return_inverse=True)
        bundled = bundles != ""
        prices = np.where(bundled & ~body.column(column).filled, prices[firsts[groups]], prices)
        same_unit = " in the unit of the first" * bool(np.isfinite(prices[0]))
        body.refuse(rows.lone | ~np.isfinite(prices), "has no price that is a number" + same_unit)
        body.refuse(prices < 0, "has a negative price")
        body.refuse(
            bundled & (prices != prices[firsts[groups]]),
            "gives its bundle a second price; a bundle has one price for all its edges",
        )
        chances = np.ones(len(body))
        if (chance_column := layout.only_called(PROBABILITY_NAMES)) is not None:
            chances = headed_probabilities(rows, chance_column, blank=1)
        body.refuse(~((chances > 0) & (chances <= 1)), "has no probability above 0 and at most 1")
        # An edge may come in several bundles, and alone at several probabilities.
        keys = (np.where(bundled, 0, chances), groups, rows.pairs())
        order, again = np.lexsort(keys), np.zeros(len(prices), bool)
        again[order[1:]] = np.all([np.diff(key[order]) == 0 for key in keys], axis=0)
        body.refuse(again, "repeats the edge of an earlier line")
        if table.separator is COMMAS and body.widths.max() > column + 1:
            body.refuse(_cut_prices(rows, column), _CUT_PRICE)
        return PriceList(ends[::2], ends[1::2], prices, chances, bundles.tolist())


def _price_column(table: TextTable, layout: Layout) -> int:
    """The column that the header calls a price. A guess holds only if no other has amounts."""
    called = layout.others_called
    rows, third = table.head[layout.first_row :], max(layout.columns) + 1
    amounts = [
        at
        for at in sorted({*called(".*")} - {*called(f"{INDEX}|{_BUNDLE}|{PROBABILITY_NAMES}")})
        if any(_AMOUNT.match(row.cell(at)) for row in rows)
    ]
    guess = called(f".*{_PRICE}.*") or [third]
    column, *rivals = called(_PRICE) or called(f".*{_PRICE}") or dict.fromkeys(guess + amounts)
    if rivals or column in called(f"{_BUNDLE}|{PROBABILITY_NAMES}"):
        raise FbtoolError(
            "it is unclear which column holds the price; let it alone be headed price"
        )
    return column


def _price_layout(table: TextTable, nodes: dict[str, int]) -> Layout:
    """A header is known by its names. Without one, every row that could be an edge is one."""
    head = table.head[:TITLE_ROWS]
    for index, row in enumerate(head):
        if row.cells[:3] == ("0", "1", "2"):
            raise FbtoolError(f"{row} may be an edge, or pandas' header; {_USUAL_HEADER}")
        is_entry = _AMOUNT.match(row.cell(2)) or not nodes.keys().isdisjoint(row.cells[:2])
        unnamed = made_up_names(row.cells, row.width) and not is_entry
        indexed = not row.cells[0] and (row.cells[1:4] == ("0", "1", "2") or not is_entry)
        named = named_columns(row.cells) or columns_called(_PRICE, row.cells[2:])
        if named or (row.width > 2 and (unnamed or indexed)):
            return below(table, index)
        if is_entry:
            break
    top = next((at for at, row in enumerate(head) if row.width > 1 or row.cell(0) in nodes), 0)
    return replace(commented_layout(table), first_row=top)


def _cut_prices(rows: EdgeRows, column: int) -> Mask:
    """The rows in which the price and the next cell may be one number, such as 1,200 or 2,5.

    They have a comma more than the header, or read as thousands where the next column has no
    numbers that do not.
    """
    table, body, layout = rows.table, rows.body, rows.layout
    pairs = Cells(table.data, body.column(column).starts, body.column(column + 1).ends)
    matches = list(map(_TWO_NUMBERS.fullmatch, pairs))
    numeric = np.array([bool(match) for match in matches])
    thousands = np.array([bool(match and match["thousands"]) for match in matches])
    # A row's width leaves out the blank cells at its end, so their commas are counted here.
    ends, blank = table.rows.column(table.rows.widths[:, None] - 1).ends, re.compile(rb'[ ,"]*')
    blanks = np.array([(blank.match(table.data, end) or [b""])[0].count(b",") for end in ends])
    most = len(layout.names) + (blanks[layout.first_row - 1] if layout.header else 0)
    too_long = body.widths + blanks[layout.first_row :] > most
    return numeric & (too_long | (thousands == numeric).all())
