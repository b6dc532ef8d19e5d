"""Signs that an edge table means something other than what it would be read as."""

from collections.abc import Iterable

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.cells import Row
from fbtool.io.header import HEADER_OR_NOT, counts_up, label_form
from fbtool.io.numbers import is_number, number
from fbtool.io.reading import Remarks
from fbtool.io.separators import ARROWS, BARS
from fbtool.io.table import Table
from fbtool.text import shown

_LIST_OR_COLUMNS = (
    "give --format adjacency-list if a row lists all that a node sees, or --format edges to "
    "ignore the extra columns"
)


def check_column_roles(rows: list[Row]) -> None:
    """Refuse unnamed columns of which the first two may not be the ones that hold the edges."""
    if len({row.width for row in rows}) > 1 or rows[0].width < 3:
        return
    first, second, third = ({row.cells[column] for row in rows} for column in range(3))
    integers = all(cell.isdecimal() for row in rows for cell in row.cells)
    if len(rows) == 2 and rows[0].width > 3 and integers:
        raise FbtoolError(
            f"{rows[0]} may hold the sources, and the next row the targets; write one edge a "
            f"line, or {_LIST_OR_COLUMNS}"
        )
    if rows[0].width > 3 or len(rows) < 2 or third == {"1"}:
        return
    worded = all(cell[:1].isalpha() for cell in second) and second.isdisjoint(first | third)
    if worded and third & first:
        raise FbtoolError(
            f"{rows[0]} may have a relation between its source and its target; if so, add the "
            "header `source relation target`, or else give --format edges"
        )
    numbered = counts_up(rows) and (len(rows) > 2 or not any(map(is_number, third)))
    if numbered and (2 * len(third & second) >= len(third) or third <= first | second):
        raise FbtoolError(
            f"{rows[0]} may start with a row number; if so, add the header `row source target`, "
            f"or else {_LIST_OR_COLUMNS}"
        )


def check_extra_cells(
    table: Table, head: list[Row], later: list[Row], named: int, remarks: Remarks
) -> None:
    """Refuse cells past the `named` columns, unless they are plainly attributes of the edge."""
    rows = head + later
    extras = [_extra_cells(row, max(named, 2)) for row in rows]
    wide = [(row, cells) for row, cells in zip(rows, extras, strict=True) if cells]
    if not wide:
        return
    labels = {cell for row in rows for cell in row.cells[:2]}
    values = [cell for _, cells in wide for cell in cells]
    integers = all(value.isdecimal() for value in values)
    words = [(row, cell) for row, cells in wide for cell in cells if not is_number(cell)]
    spaced = table.separator.runs or (table.guessed and table.separator is BARS)
    advice = _LIST_OR_COLUMNS + ("; put labels with spaces in quotes" if spaced else "")
    edges = [(row, cells) for row, cells in zip(rows, extras, strict=True) if row.width > 1]
    # Weights may be missing here and there, if they cannot be taken for nodes.
    if words or (integers and any(map(is_number, labels))):
        for row, cells in edges:
            if len(cells) != len(edges[0][1]):
                raise FbtoolError(f"{edges[0][0]} and {row} differ in length; {advice}")
    forms = set(map(label_form, labels))
    for row, word in words:
        if spaced or named or label_form(word) in forms:
            raise FbtoolError(f"{row} has more cells than an edge needs; {advice}")
    row = wide[0][0]
    if spaced and table.guessed and not any(map(str.isalnum, row.spelled[1].replace('"', "a"))):
        raise FbtoolError(f"{row} has {shown(row.cells[1])} in the middle; give its --delimiter")
    one_row_a_node = len({row.cells[0] for row in rows}) == len(rows)
    no_repeats = all(len(set(row.cells[1:])) == len(row.cells) - 1 for row in rows)
    # The head of a long adjacency list names nodes whose own rows come later.
    firsts = [row.cells[0] for row in head]
    may_be_nodes = set(values) <= labels or (
        integers and _leave_no_gap(labels | set(values) if table.complete else firsts)
    )
    if one_row_a_node and no_repeats and may_be_nodes and set(values) != {"1"}:
        raise FbtoolError(f"{row} may list several nodes, or an edge and its weight; {advice}")
    if len(rows) == 1 and integers and len(values) > 2:
        raise FbtoolError(f"{row} may hold several edges; write one a line, or {advice}")
    if any(number(cells[0]) == 0 for _, cells in wide):
        remarks.notes.append("A row is an edge even where its third column is 0.")


def _leave_no_gap(labels: Iterable[str]) -> bool:
    return bool((np.diff(np.sort(list(map(number, labels)))) == 1).all())


def _extra_cells(row: Row, named: int) -> list[str]:
    cells = []
    for spelled, cell in zip(row.spelled[named:], row.cells[named:], strict=True):
        if spelled.startswith(("#", "{")):
            break
        if cell and cell.lower() not in ("na", "nan"):
            cells.append(cell)
    return cells


def check_counts_line(table: Table, edge_rows: int) -> None:
    """Refuse a first row that gives the number of nodes, or of nodes and edges."""
    first, *rest = table.head
    cells = [cell for row in table.head for cell in row.cells[:2]]
    if table.separator is ARROWS or first.width > 2:
        return
    if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return
    nodes = int(first.cells[0])
    used = {int(cell) for row in rest if row.width > 1 for cell in row.cells[:2]}
    if nodes < 3 or not used or max(used) > nodes:
        return
    if first.width == 1:
        lone = [row.cells[0] for row in rest if row.width == 1]
        counts = not lone or (lone == [str(edge_rows)] and rest[0].width == 1)
        counts &= not table.complete or len(used) == nodes
    else:
        counts = int(first.cells[1]) == edge_rows - 1
        counts &= not table.complete or max(used) >= nodes - 1
    if counts:
        advice = HEADER_OR_NOT if first.width == 2 else "start it with #, or give --no-header"
        raise FbtoolError(f"{first} may be a header that gives the graph's size; {advice}")
