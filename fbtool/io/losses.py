"""Loss tables: a row a round, a column a node."""

import math

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.cells import Block, Row
from fbtool.io.labels import clean_label
from fbtool.io.matrix import npy_array
from fbtool.io.numbers import is_number, number, numbers
from fbtool.io.reading import Remarks
from fbtool.io.source import NPY_MAGIC, Source, as_utf8, blaming, load
from fbtool.io.table import TITLE_ROWS, Table, opening_comments
from fbtool.sparse import Floats, Ints
from fbtool.text import counted, label_set, shown

_INDEX_NAMES = ("", "t", "round", "rounds", "step", "time", "index", "id", "unnamed: 0")


def read_losses(
    path: Source,
    graph: FeedbackGraph,
    *,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Floats:
    """The losses in a text table or a .npy file: a row a round, the columns in the graph's order.

    A header may name the nodes in any order, and a first column may count the rounds.
    """
    with blaming(path):
        data = load(path)
        if data.startswith(NPY_MAGIC):
            return _from_array(data, graph)
        data = as_utf8(data, encoding, Remarks())
        table = Table.of(data, delimiter)
        if graph.node_count == 1 and delimiter is None and _is_one_column(table):
            table = Table.of(data, ";")
        if not table.head:
            raise FbtoolError("it has no losses: every line is blank or a comment")
        first_row, columns, width = _layout(table, graph, header)
        parts = [
            _losses(block, columns, width, graph) for block in table.blocks(first_row, Remarks())
        ]
        if not parts:
            raise FbtoolError("it has no losses: nothing follows the header")
        return np.concatenate(parts)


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


def _layout(table: Table, graph: FeedbackGraph, header: bool | None) -> tuple[int, Ints, int]:
    """The first row of losses, each node's column, and the number of columns."""
    size, head = graph.node_count, table.head
    top = 0 if header is False else _header_or_first_row(table, graph)
    names = table.all_cells(head[top])
    insisted = bool(header)
    if header is None:
        header = _is_header(table, top, names, graph)
    if not header and top == 0:
        # NumPy's savetxt writes its header as a comment.
        for comment in opening_comments(table.data)[-1:]:
            words = Table.of(comment.lstrip("#% ").replace('"', "").encode(), None)
            if words.head and (named := _named(words.all_cells(words.head[0]), graph)):
                return 0, np.array(named), words.head[0].width
    rows = head[top + header :]
    width = rows[0].width if rows else len(names)
    if header and (named := _named(names, graph)):
        unnamed_index = width == len(names) + 1 and _counts_rounds(rows)  # As R writes it.
        return top + 1, np.array(named) + unnamed_index, len(names) + unnamed_index
    indexed = width == size + 1 and _counts_rounds(rows)
    indexed &= names[0].casefold() in _INDEX_NAMES if header else len(rows) > 2
    in_order = set(names).isdisjoint(graph.labels) and (insisted or _made_up(names[indexed:], size))
    if header and not in_order:
        missing = [label for label in graph.labels if label not in names]
        fault = f"has no column for {label_set(missing, 4)}" if missing else "names a node twice"
        raise FbtoolError(
            f"the header on {head[top]} {fault}; name each node once, or remove the header to "
            f"take the columns in the order {label_set(graph.labels, 4)}"
        )
    return top + header, np.arange(size) + indexed, size + indexed


def _header_or_first_row(table: Table, graph: FeedbackGraph) -> int:
    """The first row that names the nodes or holds losses, or is the header of one that does."""
    for index, row in enumerate(table.head[:TITLE_ROWS]):
        if _named(table.all_cells(row), graph):
            return index
        if is_number(row.cells[0]) or all(map(is_number, row.cells[1:] or [""])):
            if row.width < graph.node_count and not is_number(row.cells[0]):
                continue
            above = table.head[index - 1]
            return index - 1 if index and above.width >= max(row.width - 1, 2) else index
    return 0


def _is_header(table: Table, top: int, names: tuple[str, ...], graph: FeedbackGraph) -> bool:
    values = [number(name) for name in names]
    could_be_losses = all(0 <= value <= 1 for value in values)
    below = {cell for row in table.head[top + 1 :] for cell in row.cells}
    if not _named(names, graph):
        # Whatever writes 1.0 or sixteen digits would not write a round as `0,1`.
        by_machine = any(cell in ("0.0", "1.0") or len(cell) > 15 for cell in below)
        apart = not could_be_losses or (by_machine and below.isdisjoint(names))
        made_up = _made_up(names[not names[0] :], graph.node_count)
        return (made_up and apart) or all(map(math.isnan, values))
    if not could_be_losses:
        return True
    # Nodes 0 and 1: `0,1` is a header if the losses below it are never written that way.
    if below and below.isdisjoint(names):
        return True
    raise FbtoolError(
        f"{table.head[top]} may name the nodes or be the first round; start it with # if it names "
        "the nodes, or write its losses as decimals, such as 0.0 and 1.0"
    )


def _named(names: tuple[str, ...], graph: FeedbackGraph) -> list[int] | None:
    """Each node's column, if every node is named once, in its own letter case or in another."""
    if len(names) < graph.node_count:
        return None
    for spell in (clean_label, lambda label: clean_label(label).casefold()):
        spelled = list(map(spell, names))
        column = {name: at for at, name in enumerate(spelled)}
        wanted = set(map(spell, graph.labels))
        # An index called t may stand before a node called t.
        uses = sum(name in wanted for name in spelled[spelled[0] in _INDEX_NAMES :])
        if wanted <= column.keys() and uses <= len(wanted) == graph.node_count:
            return [column[spell(label)] for label in graph.labels]
    return None


def _made_up(names: tuple[str, ...], size: int) -> bool:
    """Whether these are the names that pandas and R give to columns without any."""
    defaults = [tuple(map(str, range(size)))]
    defaults += [tuple(f"{letter}{at + 1}" for at in range(size)) for letter in "VX"]
    return names in defaults


def _counts_rounds(rows: list[Row]) -> bool:
    firsts = [number(row.cells[0]) for row in rows]
    return any(firsts == list(range(base, base + len(rows))) for base in (0, 1))


def _losses(block: Block, columns: Ints, width: int, graph: FeedbackGraph) -> Floats:
    wrong = (block.widths > width) | (block.widths <= columns.max())
    if wrong.any():
        row = block.row(wrong.argmax())
        hint = "; with decimal commas, separate the cells by semicolons" * (row.width > width)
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
