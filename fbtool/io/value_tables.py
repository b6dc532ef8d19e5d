"""Tables of losses, a row a round and a column a node."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.amounts import amount, read_amounts
from fbtool.io.cells import Row, counts_up
from fbtool.io.header import DEFAULT_STEMS, columns_called
from fbtool.io.labels import clean_label, is_number, number
from fbtool.io.matrix import npy_array
from fbtool.io.reading import Remarks
from fbtool.io.rounds import ROUND_NAMES, check_rounds, is_date, refuse_blank_rounds
from fbtool.io.source import NPY_MAGIC, Source, as_utf8, blaming, load
from fbtool.io.table import COMMAS, TITLE_ROWS, TextTable, comment_cells
from fbtool.sparse import Floats, Ints
from fbtool.text import counted, label_set, shown
from fbtool.units import Units

_INDEX_NAMES = (*ROUND_NAMES, "", "time", "index", "id", "unnamed: 0")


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
    path: Source, graph: FeedbackGraph, units: Units, announce: Callable[[str], None]
) -> Floats:
    r"""Read a text table or a .npy file with a row a round and a column a node.

    Args:
        path: A path, a binary file, or "-" for standard input, or a data frame.
        graph: A header may name its nodes, in any order. A first column may hold rounds or dates.
        units: The range allowed, and whether the values are rewards. Values keep their units.
        announce: Is told in which order the columns were taken, if nothing names them.

    Returns:
        The values, with columns in the order of `column_nodes`. Those of a .npy file are returned
        as they are, for `table_from` to check as it does any array.

    >>> from io import BytesIO
    >>> graph = FeedbackGraph.from_edges([("a", "b")])
    >>> read_losses(BytesIO(b"b,a\n70,20\n"), graph, Units(0, 100), print).tolist()
    [[20.0, 70.0]]
    """
    labels = graph.labels_of(column_nodes(graph))
    with blaming(path):
        if (data := load(path)).startswith(NPY_MAGIC):
            losses, named = npy_array(data), False
        else:
            losses, named = _text_losses(side_table(data), labels, units)
    if not named:
        announce(f"The loss columns name no nodes; took them in the order {label_set(labels)}.")
    return losses


def _text_losses(table: TextTable, labels: Sequence[str], units: Units) -> tuple[Floats, bool]:
    """The values by round and label, and whether a header names the labels."""
    low, high = units.low, units.high
    if len(labels) == 1 and all(number(row.text) <= 1 for row in table.head[1:]):
        table = TextTable(table.data, ";")  # Any commas are decimal ones.
    first_row, columns, names, named = _loss_layout(table, labels, low, high)
    _check_rows(table, first_row, columns, names)
    losses = read_amounts(table, first_row, columns, max(-low, high))
    if (inside := (losses >= low) & (losses <= high)).all():
        return losses, named
    at, node = divmod(int(inside.argmin()), len(labels))
    row, fault = table.rows.row(first_row + at), f"outside [{low:.15g}, {high:.15g}]"
    if np.isnan(amount(cell := row.cell(columns[node]))):
        fault = "not a number"
    elif np.isnan(losses[at, node]):
        fault = "in another unit than the first of its column"
    fault = f"{shown(cell)}, which is {fault}" if cell else "blank"
    raise FbtoolError(f"on line {row.line}, the {units.noun} of {shown(labels[node])} is {fault}")


def _check_rows(table: TextTable, first_row: int, columns: Ints, names: tuple[str, ...]) -> None:
    """Refuse a row that is too long or is no round, and rounds that are out of order."""
    width = len(names)
    fault = f"does not have {counted(width, 'value')}: a row is a round, a column a node"
    fault += "; decimal commas need semicolons between cells" * (table.separator is COMMAS)
    for column in sorted(set(range(width)) - set(columns.tolist())):
        holds_rounds = column < columns.min() or names[column].casefold() in ROUND_NAMES
        if holds_rounds or is_date(table.head[first_row].cell(column)):
            check_rounds(table, first_row, column, names[column])
    # Between spaces a missing cell has no place, so a short row does not say which one it lacks.
    least = columns.max() + 1 if table.separator.runs else 0
    body = table.body(first_row)
    body.refuse((body.widths > width) | (body.widths < least), fault)
    if max(row.width for row in table.head) <= columns.max():
        raise FbtoolError(f"{table.head[first_row]} {fault}")
    refuse_blank_rounds(table, first_row, width)


def _loss_layout(
    table: TextTable, labels: Sequence[str], low: float, high: float
) -> tuple[int, Ints, tuple[str, ...], bool]:
    """The first row of losses, each label's column, all columns' names, and if these are nodes."""
    # Labels that are numbers do not mark a header, or a round could replace the one above it.
    words = {label.casefold() for label in labels if not is_number(label)}
    head, top = table.head, table.title_rows(words)
    header = _is_header(table, top, labels, low, high)
    first_row = top + header
    if top and not head[0].cells[0] and [row.width for row in head[first_row:][:1]] == [1]:
        first_row += not re.search(r"\d", head[first_row].text)  # A pivot table's index name.
    if not (rows := head[first_row:]):
        raise FbtoolError("it has no losses: nothing follows the header")
    names = head[top].cells if header else _commented_names(table, rows, labels)
    size, indexed = len(labels), _holds_rounds(rows)
    if named := _named(names, labels):
        unheaded = rows[0].width == len(names) + 1 and indexed  # As R writes its row names.
        names, named = ("",) * unheaded + names, [at + unheaded for at in named]
        for at in sorted(set(range(indexed, len(names))) - set(named)):
            cells = [amount(cell) for row in rows if (cell := row.cell(at))]
            losses = cells and all(low <= cell <= high for cell in cells)
            if losses and names[at].casefold() not in _INDEX_NAMES:
                column = shown(names[at])
                raise FbtoolError(f"the column {column} holds losses, but there is no such node")
        return first_row, np.array(named), names, True
    if header:
        indexed = len(names) == size + 1 and (indexed or names[0].casefold() in _INDEX_NAMES)
        in_order = made_up_names(names[indexed:], size)
        if not in_order or (names[0] and not set(names).isdisjoint(labels)):
            raise FbtoolError(f"the header on {head[top]} {_header_fault(names, labels)}")
    elif rows[0].width == size and len(rows) > 3 and counts_up(rows):
        fault = f"the first column counts the rounds, which leaves too few for {size:,} nodes"
        raise FbtoolError(f"{fault}; if it holds losses, add a header that names the nodes")
    else:
        indexed &= max(row.width for row in rows) == size + 1
        indexed &= len(rows) > 2 or is_date(rows[0].cells[0])
    return first_row, np.arange(size) + indexed, names or ("",) * (size + indexed), False


def _header_fault(names: tuple[str, ...], labels: Sequence[str]) -> str:
    if columns_called("action|arm", names) and columns_called("loss|reward", names):
        return "is that of a log, with one action a row; use `fbtool evaluate GRAPH LOG` for it"
    missing = [label for label in labels if label not in names]
    fault = f"has no column for {label_set(missing, 4)}" if missing else "names a node twice"
    return f"{fault}; name each node once, or remove it"


def _holds_rounds(rows: list[Row]) -> bool:
    """Whether the first column holds dates, or whole numbers that rise or go in equal steps.

    A cell that is no number is left for `check_rounds` to refuse.
    """
    firsts = np.array([value for row in rows if np.isfinite(value := number(row.cell(0)))])
    if not len(firsts) or (firsts % 1).any():
        return is_date(rows[0].cells[0])
    steps = set(np.diff(firsts).tolist())
    return 0 not in steps and (len(steps) < 2 or min(steps) > 0)


def _commented_names(table: TextTable, rows: list[Row], labels: Sequence[str]) -> tuple[str, ...]:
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


def _is_header(table: TextTable, top: int, labels: Sequence[str], low: float, high: float) -> bool:
    """Whether row `top` is a header. One that could also be the first round is refused."""
    row, rest = table.head[top], table.head[top + 1 :]
    names = row.cells
    named = _named(names, labels)
    if not named and not made_up_names(names[len(names) > len(labels) :], len(labels)):
        return bool(np.isnan(list(map(amount, names))).all())
    numbered = rest and is_number(names[0]) and _holds_rounds([row, *rest])
    if len(names) > len(labels) and (numbered or is_date(names[0])):
        return False
    quoted = [other.spelled[-1].startswith('"') for other in (row, *rest[:1])]
    # Above names of rounds, as in `Mon,1,0`, a first word does not tell a header from a round.
    worded = len(names) > len(labels) and rest and not _holds_rounds(rest)
    values = names[bool(worded and names[0].casefold() not in _INDEX_NAMES) :]
    if not all(low <= amount(name) <= high for name in values) or quoted == [True, False]:
        return True
    # Of two columns, `0,1` is a likely round if other rounds are written so too.
    recurs = any(cell in names for other in rest for cell in other.cells)
    if _commented_names(table, [row, *rest], labels) or (not named and len(labels) < 3 and recurs):
        return False
    raise FbtoolError(
        f"{row} may be a header of numbers or the first round; if it is a header, start it with #, "
        "and if not, put # and the nodes' names on a line above it"
    )


def _named(names: tuple[str, ...], labels: Sequence[str]) -> list[int]:
    """Each node's column, if every node is named once. Letter case may differ, or 0.1 be 0.10."""

    def loosely(name: str) -> str:
        value = number(name)  # 0 and 1 stay as written, or the round 1.0,0.0 would be names.
        return repr(value) if value % 1 > 0 or value > 1 else name.casefold()

    for spell in (str, loosely) if len(names) >= len(labels) else ():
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


def side_table(data: bytes) -> TextTable:
    """The table in a file beside the graph's, for which the graph's options are no remedy."""
    try:
        text = as_utf8(data, None, Remarks())
    except FbtoolError:
        raise FbtoolError("this is not text in UTF-8; save it so") from None
    if not (table := TextTable(text)).head:
        raise FbtoolError("it is empty: every line is blank or a comment")
    return table
