"""The rows of an edge table, with their labels turned into nodes."""

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.cells import Cells, counts_up
from fbtool.io.header import INDEX, Layout, columns_called
from fbtool.io.labels import cell_label
from fbtool.io.table import ARROWS, TextTable
from fbtool.sparse import Ints, number_by_first_appearance

_MOST_COLUMNS = 24


class EdgeRows:
    """An edge table below its header.

    Attributes:
        body, head: All of its rows, and the first of them.
        spellings, labels: As `read_nodes` gives them.
        lone: Which rows have one label, and so only declare a node.
        ends: Each row's source and target in turn. A lone row has its node twice.
        probability_column: The column that is read as probabilities, once that is known.
    """

    def __init__(self, table: TextTable, layout: Layout) -> None:
        self.table, self.layout = table, layout
        self.body, self.head = table.body(layout.first_row), table.head[layout.first_row :]
        body, cells = self.body, self.body.column(layout.columns)
        sources, targets = cells[::2], cells[1::2]
        self.lone = lone = ~targets.filled
        advice = "" if sources.filled[0] else "; if it is a header, give its columns names"
        body.refuse(~sources.filled, "has no source", advice)
        body.refuse(lone & (body.widths > max(layout.columns) + 1), "has no target")
        if table.separator is ARROWS:
            body.refuse(body.widths > 2, "has several arrows; write one edge a line")
        targets.starts[lone], targets.ends[lone] = sources.starts[lone], sources.ends[lone]
        self.spellings, self.labels, self.ends = read_nodes(cells)
        self.probability_column: int | None = None

    def pairs(self) -> Ints:
        """A number for each row, which rows with the same ends share."""
        return self.ends[::2].astype(np.int64) * len(self.labels) + self.ends[1::2]

    def used_columns(self) -> set[int | None]:
        return {*self.layout.columns, self.layout.direction, self.probability_column}

    def further_columns(self) -> dict[int, set[str]]:
        """The first cells of each column that has no known role, nor numbers the rows."""
        used = self.used_columns().union(columns_called(INDEX, self.layout.names))
        used |= {0} if counts_up(self.head) else set()
        columns = range(min(max(row.width for row in self.head), _MOST_COLUMNS))
        return {at: {row.cell(at) for row in self.head} - {""} for at in columns if at not in used}


def read_nodes(cells: Cells) -> tuple[list[str], list[str] | Ints, Ints]:
    """The distinct spellings and the distinct labels, by first appearance, and each cell's node.

    If all are plain whole numbers, the labels are an array, and no spellings need be checked.
    """
    if (whole := cells.whole_numbers()) is not None:
        return [], *number_by_first_appearance(whole)
    spellings, nodes = cells.spellings()
    labels: dict[str, int] = {}
    merged = [labels.setdefault(label, len(labels)) for label in map(cell_label, spellings)]
    if "" in labels:
        raise FbtoolError("a label is blank, with nothing visible in it or its quotes")
    return spellings, list(labels), np.array(merged, np.int32)[nodes]
