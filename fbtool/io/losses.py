"""Loss tables: a row a round, a column a node."""

import math
import re
from collections.abc import Callable

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.cells import Block
from fbtool.io.loss_layout import ROUND_NAMES, loss_layout, order_note
from fbtool.io.matrix import npy_array
from fbtool.io.numbers import is_number, numbers
from fbtool.io.reading import Remarks
from fbtool.io.source import NPY_MAGIC, Source, as_utf8, blaming, line_at, load
from fbtool.io.table import Table
from fbtool.sparse import Floats, Ints
from fbtool.text import counted, shown


def read_losses(
    path: Source,
    graph: FeedbackGraph,
    *,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    announce: Callable[[str], None] = lambda note: None,
) -> Floats:
    """The losses in a text table or a .npy file: a row a round, the columns in the graph's order.

    A header may name the nodes in any order, and a first column may count the rounds.
    If nothing names them, `announce` is told in which order the columns were taken.
    """
    with blaming(path):
        data = load(path)
        if data.startswith(NPY_MAGIC):
            losses = _from_array(data, graph)
            announce(order_note(graph))
            return losses
        data = _as_text(data, encoding)
        table = Table.of(data, delimiter)
        if graph.node_count == 1 and delimiter is None and _is_one_column(table):
            table = Table.of(data, ";")
        if not table.head:
            raise FbtoolError("it has no losses: every line is blank or a comment")
        notes: list[str] = []
        first_row, columns, width = loss_layout(table, graph, header, notes.append)
        if first_row >= len(table.head):
            raise FbtoolError("it has no losses: nothing follows the header")
        counted_rounds = columns.min() > 0 and is_number(table.head[first_row].cells[0])
        ascending = table.head[first_row - 1].cells[0].casefold() in ROUND_NAMES
        parts, last_round = [], -math.inf
        for block in table.blocks(first_row, Remarks()):
            parts.append(_losses(block, columns, width, graph))
            if counted_rounds:
                rounds = numbers(block, block.firsts)
                block.refuse(np.isnan(rounds), "has no round number; remove it if it is a summary")
                if ascending:
                    back = np.diff(rounds, prepend=last_round) <= 0
                    block.refuse(back, "is out of order; the rounds must ascend")
                last_round = rounds[-1] if len(rounds) else last_round
        _refuse_blank_round(data, table.head[first_row].offset)
        for note in notes:
            announce(note)
        return np.concatenate(parts)


def _as_text(data: bytes, encoding: str | None) -> bytes:
    try:
        return as_utf8(data, encoding, Remarks())
    except FbtoolError:  # Its advice is to give --encoding, which is for the graph's file alone.
        fault = f"text in {shown(encoding)}" if encoding else "plain text in a known encoding"
        raise FbtoolError(f"this is not {fault}; save it as CSV in UTF-8, or as .npy") from None


def _refuse_blank_round(data: bytes, start: int) -> None:
    """A row of blank cells between two rounds is how pandas writes missing losses."""
    blank = re.compile(rb"\n *+[,;][ ,;]*+(?=\n)").search(data, start)
    if blank and re.compile(rb"(?m)^[^#%\n]*?\d").search(data, blank.end()):
        raise FbtoolError(
            f"on line {line_at(data, blank.end())}, every loss is blank; fill in or remove the row"
        )


def _is_one_column(table: Table) -> bool:
    """Whether the commas are decimal ones, as they must be if no row counts its round."""
    return table.separator.byte == ord(",") and all(
        row.cells[0] in ("0", "1") and is_number(row.text) for row in table.head[1:]
    )


def _from_array(data: bytes, graph: FeedbackGraph) -> Floats:
    array = npy_array(data)
    if array.ndim != 2 or array.shape[1] != graph.node_count:
        raise FbtoolError(
            f"the array has shape {array.shape}, but needs a row a round and "
            f"{counted(graph.node_count, 'column')}, one a node"
        )
    outside = ~((array >= 0) & (array <= 1))
    if outside.any():
        row, node = divmod(int(outside.argmax()), graph.node_count)
        raise FbtoolError(f"the loss at [{row}, {node}] is {array[row, node]}, outside [0, 1]")
    return np.array(array, dtype=np.float64, order="C")


def _losses(block: Block, columns: Ints, width: int, graph: FeedbackGraph) -> Floats:
    wrong = (block.widths > width) | (block.widths <= columns.max())
    if wrong.any():
        row = block.row(wrong.argmax())
        cut_at_commas = row.width > width and "," in row.text and "." not in row.text
        hint = "; with decimal commas, separate the cells by semicolons" * cut_at_commas
        raise FbtoolError(
            f"{row} has {counted(row.width, 'value')}, but needs {width}: a row is a round, with a "
            f"loss for each of the graph's {counted(graph.node_count, 'node')}{hint}"
        )
    cells = (block.firsts[:, None] + columns).ravel()
    values = numbers(block, cells)
    outside = ~((values >= 0) & (values <= 1))
    if outside.any():
        at = int(outside.argmax())
        index, node = divmod(at, len(columns))
        text = block.text[block.starts[cells[at]] : block.ends[cells[at]]].decode()
        fault = "not a number" if math.isnan(values[at]) else "outside [0, 1]"
        raise FbtoolError(
            f"on line {block.row(index).line}, the loss of {shown(graph.label(node))} is "
            + (f"{shown(text)}, which is {fault}" if text else "blank")
        )
    return values.reshape(-1, len(columns))
