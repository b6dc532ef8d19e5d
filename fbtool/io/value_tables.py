"""Tables of losses, a row a round and a column a node."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.cells import Row, counts_up, numbers
from fbtool.io.header import DEFAULT_STEMS
from fbtool.io.labels import clean_label, is_number, number
from fbtool.io.matrix import npy_array
from fbtool.io.reading import Remarks
from fbtool.io.source import NPY_MAGIC, Source, as_utf8, blaming, line_at, load
from fbtool.io.table import COMMAS, TITLE_ROWS, Table, comment_cells
from fbtool.sparse import Floats, Ints
from fbtool.text import counted, label_set, shown

_ROUND_NAMES = ("t", "round", "rounds", "step")
_INDEX_NAMES = (*_ROUND_NAMES, "", "time", "index", "id", "unnamed: 0")


def column_nodes(graph: FeedbackGraph) -> Ints:
    """The node that each column of a loss table or array stands for, unless a header says.

    Columns follow the labels' numbers where these are 0 to K - 1 or 1 to K, and else the graph.

    >>> column_nodes(FeedbackGraph.from_edges([(2, 2), (0, 0), (1, 1)])).tolist()
    [1, 2, 0]
    """
    labels, size = set(graph.labels), graph.node_count
    numbers = range(size) if "0" in labels else range(1, size + 1)
    return graph.indices(numbers) if labels.issuperset(map(str, numbers)) else np.arange(size)


def read_losses(
    path: Source,
    graph: FeedbackGraph,
    *,
    value_range: tuple[float, float] = (0, 1),
    noun: str = "loss",
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    announce: Callable[[str], None] = lambda note: None,
) -> Floats:
    r"""Read a text table or a .npy file with a row a round and a column a node.

    Args:
        path: A path, a binary file, or "-" for standard input.
        graph: A header may name its nodes, in any order. A first column may count the rounds.
        value_range: The least and the greatest value allowed. Values keep their units.
        noun: What a message calls a value, such as "reward".
        header, delimiter, encoding: As in `read_graph`.
        announce: Is told in which order the columns were taken, if nothing names them.

    Returns:
        An array as `simulate` takes it, with its columns in the order of `column_nodes`.

    >>> from io import BytesIO
    >>> graph = FeedbackGraph.from_edges([("a", "b")])
    >>> read_losses(BytesIO(b"b,a\n70,20\n"), graph, value_range=(0, 100)).tolist()
    [[20.0, 70.0]]
    """
    if not -np.inf < value_range[0] < value_range[1] < np.inf:
        raise FbtoolError(Argument("value_range"), " is two finite numbers, the lower first")
    labels = graph.labels_of(column_nodes(graph))
    with blaming(path):
        data = load(path)
        if data.startswith(NPY_MAGIC):
            losses, named, table = np.ascontiguousarray(npy_array(data), float), False, None
            if losses.shape[1] != len(labels):
                raise FbtoolError(f"its shape is {losses.shape}, not (rounds, {len(labels)} nodes)")
        else:
            table = Table(side_file_text(data, encoding), delimiter)
            if len(labels) == 1 and all(number(row.text) <= 1 for row in table.head[1:]):
                table = Table(table.data, delimiter or ";")  # Any commas are decimal ones.
            if not table.head:
                raise FbtoolError("it has no losses: every line is blank or a comment")
            first_row, columns, width, named = _loss_layout(table, labels, header, *value_range)
            losses = _losses(table, first_row, columns, width)
            if max(map(abs, value_range)) >= 1000:
                table.refuse_grouped_digits(first_row)
        if not (inside := (losses >= value_range[0]) & (losses <= value_range[1])).all():
            at, node = divmod(int(inside.argmin()), len(labels))
            fault = "outside [{:.15g}, {:.15g}]".format(*value_range)
            fault = "not a number" if np.isnan(losses[at, node]) else fault
            place, cell = f"in round {at + 1}", f"{losses[at, node]:.15g}"
            if table:
                row = table.row(first_row, at)
                place, cell = f"on line {row.line}", table.all_cells(row)[columns[node]]
            fault = f"{shown(cell)}, which is {fault}" if cell else "blank"
            raise FbtoolError(f"{place}, the {noun} of {shown(labels[node])} is {fault}")
    if not named:
        announce(f"The loss columns name no nodes; took them in the order {label_set(labels)}.")
    return losses


def _losses(table: Table, first_row: int, columns: Ints, width: int) -> Floats:
    """The numbers in `columns`, a row a round."""
    numbered = columns.min() > 0 and is_number(table.head[first_row].cells[0])
    ascending = table.head[first_row - 1].cells[0].casefold() in _ROUND_NAMES
    wrong_width = f"does not have {counted(width, 'value')}: a row is a round, a column a node"
    wrong_width += "; decimal commas need semicolons between cells" * (table.separator is COMMAS)
    parts, rounds = [], np.array([-np.inf])
    for block in table.blocks(first_row):
        block.refuse((block.widths > width) | (block.widths <= columns.max()), wrong_width)
        parts.append(numbers(block, (block.firsts[:, None] + columns).ravel()))
        if numbered:
            rounds = np.append(rounds[-1], numbers(block, block.firsts))
            block.refuse(np.isnan(rounds[1:]), "has no round number; remove it if it is a summary")
            block.refuse(ascending & (np.diff(rounds) <= 0), "is out of order; rounds must ascend")
    # A row of blank cells between two rounds is how pandas writes missing losses.
    blank = re.compile(rb"\n *+[,;][ ,;]*+(?=\n)").search(table.data, table.head[first_row].offset)
    if blank and re.compile(rb"(?m)^[^#%\n]*?\d").search(table.data, blank.end()):
        raise FbtoolError(f"on line {line_at(table.data, blank.end())}, every loss is blank")
    return np.concatenate(parts).reshape(-1, len(columns))


def _loss_layout(
    table: Table, labels: Sequence[str], header: bool | None, low: float, high: float
) -> tuple[int, Ints, int, bool]:
    """The first row of losses, each label's column, the table's width, and if columns are named."""
    size, head = len(labels), table.head
    top = 0 if header is False else table.title_rows({label.casefold() for label in labels})
    names, insisted = table.all_cells(head[top]), bool(header)
    if header is None:
        header = _is_header(table, top, labels, all(low <= number(name) <= high for name in names))
    if not (rows := head[top + header :]):
        raise FbtoolError("it has no losses: nothing follows the header")
    heading = names if header else _commented_names(table, rows, labels)
    if named := _named(heading, labels):
        indexed = rows[0].width == len(heading) + 1 and counts_up(rows)  # As R writes it.
        for at in sorted(set(range(len(heading))) - set(named)):
            cells = [number(cell) for row in rows if (cell := row.cell(at + indexed))]
            losses = cells and all(low <= cell <= high for cell in cells)
            if losses and heading[at].casefold() not in _INDEX_NAMES:
                column = shown(heading[at])
                raise FbtoolError(f"the column {column} holds losses, but there is no such node")
        return top + header, np.array(named) + indexed, len(heading) + indexed, True
    indexed = rows[0].width == size + 1 and counts_up(rows)
    indexed &= names[0].casefold() in _INDEX_NAMES if header else len(rows) > 2
    in_order = set(names).isdisjoint(labels) and (insisted or made_up_names(names[indexed:], size))
    if header and not in_order:
        missing = [label for label in labels if label not in names]
        fault = f"has no column for {label_set(missing, 4)}" if missing else "names a node twice"
        raise FbtoolError(f"the header on {head[top]} {fault}; name each node once, or remove it")
    return top + header, np.arange(size) + indexed, size + indexed, False


def _commented_names(table: Table, rows: list[Row], labels: Sequence[str]) -> tuple[str, ...]:
    """The header that stands in a comment above the losses, as NumPy's savetxt writes it."""
    above = table.data[: rows[0].line_start].decode()
    for comment in re.findall(r"(?m)^[ \t]*[#%]+(?: *\w+:)?(.*)", above)[:-TITLE_ROWS:-1]:
        names = comment_cells(comment)
        named = _named(names, labels)
        if named and len(names) in (rows[0].width, rows[0].width - counts_up(rows)):
            return names
        listed = len(names) == rows[0].width and re.search("[,;|\t]", comment)
        if named != sorted(named) if named else listed and set(names) & set(labels):
            doubt = f"the comment {shown(comment.strip())} may give the order of the columns"
            raise FbtoolError(f"{doubt}; name just the nodes there, or remove it")
    return ()


def _is_header(table: Table, top: int, labels: Sequence[str], could_be_losses: bool) -> bool:
    """A row of words is a header. One of numbers that may be names must be unlike the losses."""
    names = table.all_cells(table.head[top])
    named = _named(names, labels)
    if not named and not made_up_names(names[not names[0] :], len(labels)):
        return not any(map(is_number, names))
    below = {cell for row in table.head[top + 1 :] for cell in row.cells}
    # Whatever writes 1.0 or sixteen digits would not write a round as `0,1`.
    telling = any(named or cell in ("0.0", "1.0") or len(cell) > 15 for cell in below)
    apart = not could_be_losses or (telling and below.isdisjoint(names))
    if apart or not (named or len(labels) > 2):
        return apart
    advice = "start it with # if it names them, or write its losses as 0.0 and 1.0"
    raise FbtoolError(f"{table.head[top]} may name the nodes or be the first round; {advice}")


def _named(names: tuple[str, ...], labels: Sequence[str]) -> list[int]:
    """Each node's column, if every node is named once, in its own letter case or in another."""
    for spell in (str, str.casefold) if len(names) >= len(labels) else ():
        column = {spell(name): at for at, name in enumerate(names)}
        wanted = [spell(clean_label(label)) for label in labels]
        # An index called t may stand before a node called t.
        uses = Counter(map(spell, names[names[0].casefold() in _INDEX_NAMES :]))
        if len(set(wanted)) == len(labels) and all(w in column and uses[w] < 2 for w in wanted):
            return [column[label] for label in wanted]
    return []


def made_up_names(names: tuple[str, ...], size: int) -> bool:
    """Whether these are the names that pandas, R, MATLAB and Excel give to columns without any."""
    stems = [tuple(f"{stem}{at + 1}" for at in range(size)) for stem in DEFAULT_STEMS]
    return names in (tuple(map(str, range(size))), *stems)


def side_file_text(data: bytes, encoding: str | None = None) -> bytes:
    """`as_utf8` for a file beside the graph's, whose options would be the wrong advice."""
    try:
        return as_utf8(data, encoding, Remarks())
    except FbtoolError:
        raise FbtoolError(f"this is not text in {encoding or 'UTF-8'}; save it so") from None
