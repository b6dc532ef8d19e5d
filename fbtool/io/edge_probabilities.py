"""Find and read the column of an edge table that holds the edges' probabilities."""

import re
from functools import partial

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.amounts import amount
from fbtool.io.edge_rows import EdgeRows
from fbtool.probabilities import PROBABILITY_NAMES, Weights, listed_probabilities
from fbtool.sparse import Floats

# An entry of the dictionary that networkx writes after each edge.
_ENTRY = r"""(?i)['"](?:%s)['"]: ?(?:np\.\w+\()?['"]?([^,)}'"]*)"""
_PROBABILITY_ENTRY = re.compile(_ENTRY % PROBABILITY_NAMES.replace(".*", r"[\w ]{0,40}"))
_WEIGHT_ENTRY = re.compile(_ENTRY % "weight")


def read_probabilities(rows: EdgeRows, weights: Weights | None) -> tuple[int | None, Floats | None]:
    """The column of probabilities and each row's, or two Nones. A faulty cell gives NaN."""

    def column(at: int, blank: float, entry: re.Pattern[str] = _WEIGHT_ENTRY) -> Floats:
        return rows.body.column(at).numbers(partial(_value, blank=blank, entry=entry), blank)

    layout, further = rows.layout, rows.further_columns()
    if weights == "ignore":
        if not (headed := layout.others_called(PROBABILITY_NAMES)):
            return None, None
        is_edge = np.array([headed_probabilities(rows, at, np.nan) != 0 for at in headed])
        if (is_edge == is_edge[0]).all():  # Columns that disagree are refused below.
            return headed[0], is_edge[0].astype(float)
    if (named := layout.only_called(PROBABILITY_NAMES)) is not None:
        return named, headed_probabilities(rows, named, np.nan)
    for at, cells in further.items():
        if any(c[0] == "{" for c in cells) and _PROBABILITY_ENTRY.search(rows.table.data.decode()):
            return at, column(at, 1, _PROBABILITY_ENTRY)
    # A column is read in full only if its first cells allow it to hold probabilities.
    fitting = [
        at
        for at, cells in further.items()
        if not any(_value(cell, 1) < 0 or _value(cell, 1) > 1.000001 for cell in cells)
        and any(_value(cell, 1) >= 0 for cell in cells)
    ]
    if weights is None:
        for at in fitting:
            listed_probabilities(column(at, np.nan), f"the numbers in column {at + 1}", None)
        return None, None
    weighing = [at for at in layout.others_called("weight") if at in further]
    if len(found := weighing or fitting or list(further)) > 1:
        raise FbtoolError(
            "several columns may hold the probabilities; head one of them probability"
        )
    # Under a header, a blank cell is more likely forgotten than meant as a sure edge.
    blank = np.nan if layout.names else 1
    return (found[0], column(found[0], blank)) if found else (None, None)


def headed_probabilities(rows: EdgeRows, column: int, blank: float) -> Floats:
    """The values in a column headed probability. They are percentages if the header has a %."""
    cells = rows.body.column(column)
    if "%" not in rows.layout.names[column]:
        return cells.numbers(amount, blank)
    return cells.mapped(lambda cell: amount(cell.removesuffix("%") + "%") if cell else blank, float)


def _value(cell: str, blank: float, entry: re.Pattern[str] = _WEIGHT_ENTRY) -> float:
    if not cell.startswith("{"):
        return amount(cell)
    found = entry.search(cell)
    return amount(found[1]) if found else blank
