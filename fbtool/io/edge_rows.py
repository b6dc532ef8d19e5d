"""The rows of an edge table, with their labels turned into nodes."""

import re

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.cells import Cells, counts_up
from fbtool.io.header import INDEX, Layout, columns_called
from fbtool.io.labels import cell_label
from fbtool.io.table import ARROWS, TextTable
from fbtool.limits import MAX_NODES, require_at_most
from fbtool.sparse import Ints, number_by_first_appearance

_MOST_COLUMNS = 24
_BATCH_CELLS = 2**16
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)  # Any large odd number.
_INTEGER = re.compile("0|[1-9][0-9]{0,15}")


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
        body, (source, target) = self.body, layout.columns
        self.lone = ~body.column(target).filled
        body.refuse(~body.column(source).filled, "has no source")
        body.refuse(self.lone & (body.widths > max(source, target) + 1), "has no target")
        if table.separator is ARROWS:
            body.refuse(body.widths > 2, "has several arrows; write one edge a line")
        cells = body.column(np.where(self.lone[:, None], source, layout.columns))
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

    The labels are an array if all are plain whole numbers.
    """
    distinct, nodes = number_by_first_appearance(_representatives(cells))
    require_at_most(len(distinct), MAX_NODES, "nodes")
    spellings = [spelled.decode() for spelled in cells[distinct]]
    if all(map(_INTEGER.fullmatch, spellings)):
        return spellings, np.array(spellings, np.int64), nodes
    labels: dict[str, int] = {}
    merged = [labels.setdefault(label, len(labels)) for label in map(cell_label, spellings)]
    if "" in labels:
        raise FbtoolError("a label is blank, with nothing visible in it or its quotes")
    return spellings, list(labels), np.array(merged, np.int32)[nodes]


def _representatives(cells: Cells) -> Ints:
    """For each cell, the place of the one cell that stands for all with its spelling.

    A dict would do, but doubles the time to analyse ten million edges. So the cells of one length
    are hashed to slots, and one cell holds each slot. Those that differ from it are hashed again.
    """
    lengths, found = cells.ends - cells.starts, np.full(len(cells), -1, np.int32)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        # Item i of this view is the string of `length` bytes at offset i.
        strings = np.ndarray(len(cells.data) - length + 1, f"S{length}", cells.data, strides=1)
        powers, pending = np.full(length, _HASH_BASE).cumprod(), np.flatnonzero(lengths == length)
        while count := len(pending):
            bits = (count // 4 + 1).bit_length()  # Labels recur, so fewer slots than cells will do.
            holders = np.full(2**bits, -1, np.int32)
            for batch in np.array_split(pending, 1 + count // _BATCH_CELLS):
                spelled = strings[cells.starts[batch]]
                hashes = np.einsum("ij,j", spelled[:, None].view(np.uint8), powers)
                slots = (hashes >> 64 - bits).view(np.int64)
                free = holders[slots] < 0
                holders[slots[free]] = batch[free]
                held = holders[slots]
                found[batch] = np.where(spelled == strings[cells.starts[held]], held, -1)
            pending = pending[found[pending] < 0]
    return found
