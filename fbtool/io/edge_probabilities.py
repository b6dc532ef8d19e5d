"""Find and read the column of an edge table that holds the edges' probabilities."""

import re

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.ambiguities import further_columns
from fbtool.io.amounts import amount
from fbtool.io.cells import numbers
from fbtool.io.header import Layout, columns_called
from fbtool.io.labels import cell_label
from fbtool.io.table import TextTable
from fbtool.probabilities import PROBABILITY_NAMES, Weights, listed_probabilities
from fbtool.sparse import Floats
from fbtool.text import shown

# An entry of the dictionary that networkx writes after each edge.
_ENTRY = r"""(?i)['"](?:%s)['"]: ?(?:np\.\w+\()?['"]?([^,)}'"]*)"""
_PROBABILITY_ENTRY = re.compile(_ENTRY % PROBABILITY_NAMES.replace(".*", r"[\w ]{0,40}"))
_WEIGHT_ENTRY = re.compile(_ENTRY % "weight")


def read_probabilities(
    table: TextTable, layout: Layout, weights: Weights | None
) -> tuple[int | None, Floats | None]:
    """The column of probabilities and each row's, or two Nones. A faulty cell gives NaN."""
    further = further_columns(table, layout)
    named = [
        at for at in columns_called(PROBABILITY_NAMES, layout.names) if at not in layout.columns
    ]
    if len(named) > 1 and weights != "ignore":
        both = " and ".join(shown(layout.names[at]) for at in named[:2])
        raise FbtoolError(f"both {both} may hold the probabilities; rename one")
    if named:
        values = _column(table, layout, named[0], np.nan)
        if "%" in layout.names[named[0]] and "%" not in "".join(further.get(named[0], ())):
            values /= 100  # The header has the unit.
        return named[0], (values != 0).astype(float) if weights == "ignore" else values
    if weights == "ignore":
        return None, None
    for at, cells in further.items():
        if any(cell[0] == "{" for cell in cells) and _PROBABILITY_ENTRY.search(table.data.decode()):
            return at, _column(table, layout, at, 1, _PROBABILITY_ENTRY)
    # A column is read in full only if its first cells allow it to hold probabilities.
    fitting = [
        at
        for at, cells in further.items()
        if not any(_value(cell, 1) < 0 or _value(cell, 1) > 1.000001 for cell in cells)
        and any(_value(cell, 1) >= 0 for cell in cells)
    ]
    if weights is None:
        for at in fitting:
            what = f"the numbers in column {at + 1}"
            listed_probabilities(_column(table, layout, at, np.nan), what, None)
        return None, None
    weighing = [at for at in columns_called("weight", layout.names) if at in further]
    if len(found := weighing or fitting or list(further)) > 1:
        raise FbtoolError(
            "several columns may hold the probabilities; head one of them probability"
        )
    # Under a header, a blank cell is more likely forgotten than meant as a sure edge.
    blank = np.nan if layout.names else 1
    return (found[0], _column(table, layout, found[0], blank)) if found else (None, None)


def _value(cell: str, blank: float, entry: re.Pattern[str] = _WEIGHT_ENTRY) -> float:
    if not cell.startswith("{"):
        return amount(cell)
    found = entry.search(cell)
    return amount(found[1]) if found else blank


def _column(
    table: TextTable,
    layout: Layout,
    column: int,
    blank: float,
    entry: re.Pattern[str] = _WEIGHT_ENTRY,
) -> Floats:
    parts = []
    for block in table.blocks(layout.first_row):
        cells, given = block.column(column)
        values = numbers(block, cells)
        for at in np.flatnonzero(np.isnan(values)):
            values[at] = _value(cell_label(block.spelled(cells[at])), blank, entry)
        parts.append(np.full(len(given), blank, float))
        parts[-1][given] = values
    return np.concatenate(parts)
