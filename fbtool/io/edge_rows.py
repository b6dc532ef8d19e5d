"""The rows of an edge table, with their labels turned into nodes."""

import re
from collections import defaultdict
from itertools import count, islice

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.cells import Cells, counts_up
from fbtool.io.header import INDEX, Layout, columns_called
from fbtool.io.labels import cell_label
from fbtool.io.table import ARROWS, TextTable
from fbtool.limits import MAX_NODES, require_at_most
from fbtool.sparse import Ints

_MOST_COLUMNS = 24
_INTEGER = re.compile("0|[1-9][0-9]{0,15}")


class EdgeRows:
    """An edge table below its header.

    Attributes:
        body, head: All of its rows, and the first of them.
        spellings, labels: As `read_nodes` gives them.
        lone: Which rows have one label, and so only declare a node.
        ends: Each row's source and target in turn. A lone row has its node twice.
    """

    def __init__(self, table: TextTable, layout: Layout) -> None:
        self.table, self.layout = table, layout
        self.body, self.head = table.body(layout.first_row), table.head[layout.first_row :]
        body, (source, target) = self.body, layout.columns
        self.lone = ~body.column(target).filled
        body.refuse(~body.column(source).filled, "has no source")
        body.refuse(self.lone & (body.widths > max(source, target) + 1), "has no target")
        if table.separator is ARROWS:
            body.refuse(body.widths > 2, "has several arrows; write one edge a line")
        cells = body.column(np.where(self.lone[:, None], source, layout.columns))
        self.spellings, self.labels, self.ends = read_nodes(cells)

    def pairs(self) -> Ints:
        """A number for each row, which rows with the same ends share."""
        return self.ends[::2].astype(np.int64) * len(self.labels) + self.ends[1::2]

    def further_columns(self) -> dict[int, set[str]]:
        """The first cells of each column that has no known role, nor numbers the rows."""
        used = {*self.layout.used_columns, *columns_called(INDEX, self.layout.names)}
        used |= {0} if counts_up(self.head) else set()
        columns = range(min(max(row.width for row in self.head), _MOST_COLUMNS))
        return {at: {row.cell(at) for row in self.head} - {""} for at in columns if at not in used}


def read_nodes(cells: Cells) -> tuple[list[str], list[str] | Ints, Ints]:
    """The distinct spellings and the distinct labels, by first appearance, and each cell's node.

    The labels are an array if all are plain whole numbers.
    """
    places: dict[bytes, int] = defaultdict(count().__next__)
    found, nodes = map(places.__getitem__, cells), []
    while len(batch := np.fromiter(islice(found, 2**20), np.int32)):
        require_at_most(len(places), MAX_NODES, "nodes")
        nodes.append(batch)
    spellings = [spelled.decode() for spelled in places]
    if all(map(_INTEGER.fullmatch, spellings)):
        return spellings, np.array(spellings, np.int64), np.concatenate(nodes)
    labels: dict[str, int] = defaultdict(count().__next__)
    merged = np.array([labels[cell_label(spelled)] for spelled in spellings], np.int32)
    if "" in labels:
        raise FbtoolError("a label is blank, with nothing visible in it or its quotes")
    return spellings, list(labels), merged[np.concatenate(nodes)]
