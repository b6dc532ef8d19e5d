"""Where an edge table starts, and which of its columns are the source and the target."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fbtool.errors import FbtoolError
from fbtool.io.cells import Row
from fbtool.io.numbers import is_number, number
from fbtool.io.separators import ARROWS
from fbtool.io.table import TITLE_ROWS, Table, opening_comments

_AFFIX = "(?:node|vertex|action|arm|id|name|label|index)*"
_NUMBERED = "(?:node|vertex|id)"
_FROM = "sources?|src|from|origin|origine|orige[nm]|quelle|von"
_TO = "targets?|tgt|trg|dst|dest|destination|to|destino|destinazione|cible|ziel|nach"
_SOURCE = re.compile(f"{_AFFIX}(?:{_FROM}){_AFFIX}|{_NUMBERED}(?:1|a)")
_TARGET = re.compile(f"{_AFFIX}(?:{_TO}){_AFFIX}|{_NUMBERED}(?:2|b)")
# What R, MATLAB and Excel call columns that nobody named.
DEFAULT_STEMS = ("V", "X", "Var", "Column", "EndNodes_")
_INDEX = re.compile("|id|index|idx|no|nr|row|edge|edgeid|unnamed0")
_NOT_A_NODE = re.compile("weight|count|time|timestamp|date|type|label|interaction|relation")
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
    if list(map(_key, head[index].cells[:2])) == ["id", "label"]:
        raise FbtoolError(f"{head[index]} heads a table of nodes; export the table of edges")
    corner = head[index].width > 2 and not head[index].cells[0]
    indexed = corner and all(row.cells[0].isdecimal() for row in head[index + 1 :])
    return below(table, index) if header or indexed or _has_default_names(table) else None


def _has_default_names(table: Table) -> bool:
    first, *rest = table.head
    typed = table.separator is ARROWS or (table.separator.runs and first.spelled[0][0] != '"')
    if typed or not rest or first.cells[:2] not in [(f"{s}1", f"{s}2") for s in DEFAULT_STEMS]:
        return False
    return label_form(first.cells[0]) not in {label_form(c) for row in rest for c in row.cells}


def is_named_header(table: Table, index: int) -> bool:
    row, rest = table.head[index], table.head[index + 1 :]
    # "Edges from players to arms" is a title, although spaces cut it into from and to.
    wordy = table.separator.runs and rest and row.width > max(other.width for other in rest)
    return named_columns(row.cells) is not None and not wordy


def _are_edges(above: list[Row], header: Row, rest: list[Row]) -> bool:
    """Whether the rows above a would-be header belong with the rows below it."""
    labels = {cell for row in rest for cell in row.cells} | set(header.cells)
    return any(
        row.width <= header.width and (row.cells[0] in labels or all_numbers(row) or not rest)
        for row in above
    )


def below(table: Table, index: int) -> Layout:
    """The layout of a table whose header is row `index`."""
    header, rest = table.head[index], table.head[index + 1 :]
    names = header.cells
    # PowerShell and Markdown rule a line under the header.
    ruled = bool(rest) and re.fullmatch(r"[-=:|\s]*--[-=:|\s]*", rest[0].text) is not None
    rest = rest[ruled:]
    firsts = {row.cells[0] for row in rest}
    counting = len(firsts) == len(rest) and all(map(str.isdecimal, firsts))
    consecutive = counts_up(rest)
    if rest and counting and header.width > 1 and {row.width for row in rest} == {header.width + 1}:
        # R quotes its row numbers; R and pandas print a header indented past them.
        indented = header.offset - header.line_start > rest[0].offset - rest[0].line_start + 1
        if indented or all(row.spelled[0].startswith('"') for row in rest):
            names = ("", *names)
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
            or _column(_NOT_A_NODE, names) in columns
        )
        if misplaced:
            raise FbtoolError(
                f"{header} leaves open which columns hold the edges; name them source and target"
            )
    keys = list(map(_key, names))
    direction = next((keys.index(key) for key in _DIRECTION if key in keys), None)
    return Layout(index + 1 + ruled, header, *columns, direction, names)


def commented_header(table: Table) -> Layout:
    """The columns that a last comment such as `# target source` names, as NumPy writes it."""
    for comment in opening_comments(table.data)[-1:]:
        names = tuple(re.split(r"[\s,;]+", comment.lstrip("#% \t")))
        columns = named_columns(names)
        if columns and len(names) == table.head[0].width:
            return replace(Layout(), source=columns[0], target=columns[1], names=names)
    return Layout()


def all_numbers(row: Row) -> bool:
    return all(map(is_number, row.cells[:2]))


def label_form(label: str) -> str:
    """What labels of one series share: v1 and v20, or any two single letters."""
    return "a" if len(label) == 1 and not label.isdigit() else re.sub(r"\d+", "0", label)


def counts_up(rows: list[Row]) -> bool:
    """Whether the first cells number the rows, from 0 or from 1."""
    firsts = [number(row.cells[0]) for row in rows]
    return any(firsts == list(range(base, base + len(rows))) for base in (0, 1))
