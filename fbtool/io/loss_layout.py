"""Where a loss table starts, and which column belongs to which node."""

import math
import re
from collections.abc import Callable

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.cells import Row
from fbtool.io.header import DEFAULT_STEMS, counts_up
from fbtool.io.labels import clean_label
from fbtool.io.numbers import is_number, number
from fbtool.io.table import TITLE_ROWS, Table
from fbtool.sparse import Ints
from fbtool.text import label_set, shown

ROUND_NAMES = ("t", "round", "rounds", "step")
_INDEX_NAMES = (*ROUND_NAMES, "", "time", "index", "id", "unnamed: 0")
_DAMAGED_LOSS = re.compile(r"(?i:na|nan|null)|#\S+|[\d.,]+ ?%|\d+/\d+")


def order_note(graph: FeedbackGraph) -> str:
    return f"The loss columns name no nodes; took them in the order {label_set(graph.labels)}."


def loss_layout(
    table: Table, graph: FeedbackGraph, header: bool | None, announce: Callable[[str], None]
) -> tuple[int, Ints, int]:
    """The first row of losses, each node's column, and the number of columns."""
    size, head = graph.node_count, table.head
    top = 0 if header is False else _header_or_first_row(table, graph)
    names = table.all_cells(head[top])
    insisted = bool(header)
    if header is None:
        header = _is_header(table, top, names, graph)
    rows = head[top + header :]
    width = rows[0].width if rows else len(names)
    heading = names if header else _commented_names(table, rows, graph)
    if named := _named(heading, graph):
        unnamed_index = width == len(heading) + 1 and counts_up(rows)  # As R writes it.
        _refuse_unknown_nodes(heading, named, [row.cells[unnamed_index:] for row in rows])
        return top + header, np.array(named) + unnamed_index, len(heading) + unnamed_index
    indexed = width == size + 1 and counts_up(rows)
    indexed &= names[0].casefold() in _INDEX_NAMES if header else len(rows) > 2
    in_order = set(names).isdisjoint(graph.labels) and (insisted or _made_up(names[indexed:], size))
    if header and not in_order:
        missing = [label for label in graph.labels if label not in names]
        fault = f"has no column for {label_set(missing, 4)}" if missing else "names a node twice"
        raise FbtoolError(
            f"the header on {head[top]} {fault}; name each node once, or remove the header to "
            f"take the columns in the order {label_set(graph.labels, 4)}"
        )
    announce(order_note(graph))
    return top + header, np.arange(size) + indexed, size + indexed


def _commented_names(table: Table, rows: list[Row], graph: FeedbackGraph) -> tuple[str, ...]:
    """The header that stands in a comment above the losses, as NumPy's savetxt writes it."""
    above = table.data[: rows[0].line_start].decode()
    for comment in re.findall(r"(?m)^[ \t]*[#%]+(?: *\w+:)?(.*)", above)[:-TITLE_ROWS:-1]:
        words = Table.of(comment.replace('"', "").encode(), None)
        names = words.all_cells(words.head[0]) if words.head else ()
        named = _named(names, graph)
        if named and len(names) in (rows[0].width, rows[0].width - counts_up(rows)):
            return names
        listed = len(names) == rows[0].width and not words.separator.runs
        if named != sorted(named) if named else listed and set(names) & set(graph.labels):
            raise FbtoolError(
                f"the comment {shown(comment.strip())} may give the order of the columns; name "
                "each node once and nothing else there, or remove it"
            )
    return ()


def _refuse_unknown_nodes(
    names: tuple[str, ...], named: list[int], rows: list[tuple[str, ...]]
) -> None:
    for column in sorted(set(range(len(names))) - set(named)):
        cells = [row[column] for row in rows if column < len(row)]
        is_index = names[column].casefold() in _INDEX_NAMES
        if cells and not is_index and all(0 <= number(cell) <= 1 for cell in cells):
            raise FbtoolError(
                f"the column {shown(names[column])} seems to hold losses, but the graph has no "
                "such node; remove the column, or add the node"
            )


def _header_or_first_row(table: Table, graph: FeedbackGraph) -> int:
    """The first row that names the nodes or holds losses, or is the header of one that does."""
    for index, row in enumerate(table.head[:TITLE_ROWS]):
        if _named(table.all_cells(row), graph):
            return index
        if all(map(_DAMAGED_LOSS.fullmatch, row.cells)):
            return index
        if is_number(row.cells[0]) or all(map(is_number, row.cells[1:] or [""])):
            if row.width < graph.node_count and not is_number(row.cells[0]):
                continue
            above = table.head[index - 1]
            return index - 1 if index and above.width >= max(row.width - 1, 2) else index
    return 0


def _is_header(table: Table, top: int, names: tuple[str, ...], graph: FeedbackGraph) -> bool:
    if all(map(_DAMAGED_LOSS.fullmatch, names)) and not _named(names, graph):
        return False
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
    for spell in (clean_label, lambda label: clean_label(label).casefold(), _as_in_r):
        spelled = list(map(spell, names))
        column = {name: at for at, name in enumerate(spelled)}
        wanted = set(map(spell, graph.labels))
        # An index called t may stand before a node called t.
        uses = sum(name in wanted for name in spelled[spelled[0] in _INDEX_NAMES :])
        if wanted <= column.keys() and uses <= len(wanted) == graph.node_count:
            return [column[spell(label)] for label in graph.labels]
    return None


def _as_in_r(label: str) -> str:
    """One spelling for a label and for R's column name: 1, X1 and V1; `a b` and a.b."""
    return re.sub(r"^[XV](?=\d)", "", re.sub(r"(?<=[^\W\d])\W", ".", clean_label(label)))


def _made_up(names: tuple[str, ...], size: int) -> bool:
    """Whether these are the names that pandas, R, MATLAB and Excel give to columns without any."""
    defaults = [tuple(map(str, range(size)))]
    defaults += [tuple(f"{stem}{at + 1}" for at in range(size)) for stem in DEFAULT_STEMS]
    return names in defaults
