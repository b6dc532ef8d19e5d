"""Where an edge table starts, and which of its columns are the source and the target."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fbtool.errors import FbtoolError
from fbtool.io.cells import Row
from fbtool.io.numbers import is_number
from fbtool.io.table import TITLE_ROWS, Table, opening_comments

_AFFIX = "(?:node|vertex|action|arm|id|name|label|index)*"
_NUMBERED = "(?:node|vertex|id)"
_SOURCE = re.compile(f"{_AFFIX}(?:sources?|src|from|origin){_AFFIX}|{_NUMBERED}(?:1|a)")
_TARGET = re.compile(
    f"{_AFFIX}(?:targets?|tgt|trg|dst|dest|destination|to){_AFFIX}|{_NUMBERED}(?:2|b)"
)
_INDEX = re.compile("|id|index|idx|no|nr|row|edge|edgeid|unnamed0")
_NOT_A_NODE = re.compile("weight|count|time|timestamp|date|type")
_DIRECTION = ("type", "directed", "direction")
HEADER_OR_NOT = "give --header if it is one, or --no-header if it belongs to the graph"


@dataclass(frozen=True)
class Layout:
    """The edges start at row `first_row` of the table, below `header` if there is one."""

    first_row: int = 0
    header: Row | None = None
    source: int = 0
    target: int = 1
    direction: int | None = None
    names: tuple[str, ...] = ()


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"\(.*?\)", "", name[:80]).casefold())


def named_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns that bear the usual names of a source and a target."""
    source, target = _column(_SOURCE, names), _column(_TARGET, names)
    return None if source is None or target is None else (source, target)


def _column(pattern: re.Pattern[str], names: Sequence[str]) -> int | None:
    keys = list(map(_key, names))
    fitting = [column for column, key in enumerate(keys) if pattern.fullmatch(key)]
    return min(fitting, key=lambda column: len(keys[column]), default=None)


def find_header(table: Table, header: bool | None) -> Layout | None:
    """The layout that the option, the usual names or a blank corner settle; else None."""
    head = table.head
    if header is False:
        return Layout()
    for index, row in enumerate(head[:TITLE_ROWS]):
        if is_named_header(table, index) and not _are_edges(head[:index], row, head[index + 1 :]):
            return below(table, index)
    index = next((index for index, row in enumerate(head[:TITLE_ROWS]) if row.width > 1), 0)
    corner = head[index].width > 2 and not head[index].cells[0]
    if header or (corner and all(row.cells[0].isdecimal() for row in head[index + 1 :])):
        return below(table, index)
    return None


def is_named_header(table: Table, index: int) -> bool:
    row, rest = table.head[index], table.head[index + 1 :]
    # "Edges from players to arms" is a title, although spaces cut it into from and to.
    wordy = table.separator.runs and rest and row.width > max(other.width for other in rest)
    return named_columns(row.cells) is not None and not wordy


def _are_edges(above: list[Row], header: Row, rest: list[Row]) -> bool:
    """Whether the rows above a would-be header belong with the rows below it."""
    labels = {cell for row in rest for cell in row.cells} | set(header.cells)
    return any(
        row.width <= header.width and (row.cells[0] in labels or _all_numbers(row) or not rest)
        for row in above
    )


def below(table: Table, index: int) -> Layout:
    """The layout of a table whose header is row `index`."""
    header, rest = table.head[index], table.head[index + 1 :]
    names = header.cells
    firsts = [row.cells[0] for row in rest]
    counting = all(first.isdecimal() and len(first) < 19 for first in firsts) and (
        len(set(firsts)) == len(firsts)
    )
    consecutive = counting and firsts in (
        [str(number + base) for number in range(len(firsts))] for base in (0, 1)
    )
    if rest and counting and header.width > 1 and {row.width for row in rest} == {header.width + 1}:
        if all(row.spelled[0].startswith('"') for row in rest):
            names = ("", *names)  # R's write.table quotes its row numbers, and names no column.
        elif consecutive:
            raise FbtoolError(
                f"{header} names one column too few, so the first may be row numbers or sources; "
                "name every column"
            )
    columns = named_columns(names)
    if columns is None:
        indexed = len(names) > 2 and _INDEX.fullmatch(_key(names[0]))
        columns = (1, 2) if indexed and (consecutive or not names[0]) else (0, 1)
        misplaced = (
            _column(_SOURCE, names) not in (None, columns[0])
            or _column(_TARGET, names) not in (None, columns[1])
            or (len(names) > 2 and _column(_NOT_A_NODE, names) in columns)
        )
        if misplaced:
            raise FbtoolError(
                f"{header} leaves open which columns hold the edges; name them source and target"
            )
    keys = list(map(_key, names))
    direction = next((keys.index(key) for key in _DIRECTION if key in keys), None)
    return Layout(index + 1, header, *columns, direction, names)


def commented_header(table: Table) -> Layout:
    """The columns that a last comment such as `# target source` names, as NumPy writes it."""
    for comment in opening_comments(table.data)[-1:]:
        names = tuple(re.split(r"[\s,;]+", comment.lstrip("#% \t")))
        columns = named_columns(names)
        if columns and len(names) == table.head[0].width:
            return replace(Layout(), source=columns[0], target=columns[1], names=names)
    return Layout()


def unnamed_header(table: Table, recurs: Callable[[int], list[bool]]) -> int:
    """How many rows stand above the edges, judging by their contents alone.

    `recurs(n)` says which labels of the first n rows come up again after them. Words above
    a column of numbers are a header or a title. Other words that never recur are in doubt.
    """
    head = table.head
    for count in range(1, min(len(head), TITLE_ROWS)):
        top, rest = head[:count], head[count:]
        last = top[-1]
        if any(map(is_number, last.cells[:2])) or last.cells[:1] == last.cells[1:2]:
            break
        if _words_above_numbers(last, rest):
            return 0 if any(recurs(count)) else count
        if last.width == rest[-1].width:
            break
    if _may_be_heading(table, recurs):
        if head[0].width == 1:
            raise FbtoolError(
                f"{head[0]} may be a title or a node without edges; start it with # if it is a "
                "title, or give --no-header"
            )
        raise FbtoolError(
            f"{head[0]} may be a header or a title, as it is unlike the other rows; "
            + HEADER_OR_NOT
        )
    return 0


def _all_numbers(row: Row) -> bool:
    return all(map(is_number, row.cells[:2]))


def _words_above_numbers(row: Row, rest: list[Row]) -> bool:
    edges = [other for other in rest if other.width > 1]
    if not edges or any(map(is_number, row.cells)):
        return False
    if all(map(_all_numbers, rest)):
        # A lone letter above numbers is a node; a lone word is a title.
        return row.width > 1 or len(row.cells[0]) > 2
    return all(other.width == row.width > 2 for other in edges) and any(
        all(is_number(other.cells[column]) for other in edges) for column in range(len(row.cells))
    )


def _may_be_heading(table: Table, recurs: Callable[[int], list[bool]]) -> bool:
    """Whether the first row is unlike the others, and its words are not among their labels."""
    first, *rest = table.head
    labels = first.cells[:2]
    uses = Counter(cell for row in rest for cell in row.cells[:2])
    forms = set(map(label_form, uses))
    if len(set(labels)) < len(labels) or all(row.width == 1 for row in rest):
        return False
    if label_form(labels[0]) in forms or (first.width == 1 and any(r.width == 1 for r in rest)):
        return False
    # As in `Figure 1` above numbers, or any words above the only blank line.
    set_off = table.data.rfind(b"\n\n", first.offset, rest[-1].offset) == rest[0].line_start - 2
    if set_off or (len(labels[0]) > 2 and all(map(is_number, uses))):
        return not recurs(1)[0]
    if label_form(labels[-1]) in forms:
        return False
    # Among pairs that appear only once, such as `ann bob` and `cat dan`, it is one more.
    alone = [row for row in rest if row.width > 1 and all(uses[c] == 1 for c in row.cells[:2])]
    peers = sum(_has_digit(row.cells[0]) == _has_digit(labels[0]) for row in alone)
    if first.width > 1 and table.complete and 10 * peers >= len(rest):
        return False
    return not any(recurs(1))


def _has_digit(label: str) -> bool:
    return any(map(str.isdigit, label))


def label_form(label: str) -> str:
    """What labels of one series share: v1 and v20, or any two single letters."""
    return "a" if len(label) == 1 and not label.isdigit() else re.sub(r"\d+", "0", label)
