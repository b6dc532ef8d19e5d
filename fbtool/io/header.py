"""Where an edge table starts, and which of its columns are the source and the target."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fbtool.errors import FbtoolError
from fbtool.io.cells import Row, counts_up
from fbtool.io.labels import is_number, series
from fbtool.io.reading import in_doubt
from fbtool.io.table import ARROWS, TITLE_ROWS, TextTable, comment_cells, opening_comments
from fbtool.probabilities import PROBABILITY_NAMES
from fbtool.text import label_set, shown

Columns = Sequence[str | int]

_AFFIX = "(?:node|vertex|action|arm|id|name|label|index)*"
_NUMBERED = "(?:node|vertex|id)"
_FROM = f"sources?|src|from|origin|origine|orige[nm]|quelle|von|start{_NUMBERED}"
_TO = (
    f"targets?|tgt|trg|dst|dest|destination|to|destino|destinazione|cible|ziel|nach|end{_NUMBERED}"
)
_SOURCE = f"{_AFFIX}(?:{_FROM}){_AFFIX}|{_NUMBERED}(?:1|a)"
_TARGET = f"{_AFFIX}(?:{_TO}){_AFFIX}|{_NUMBERED}(?:2|b)"
INDEX = "|id|index|idx|no|nr|row|edge|edgeid|key|unnamed0"
ATTRIBUTE = (
    "weight|probability|count|time|timestamp|date|type|label|interaction|relation|price|cost"
)
WRITTEN_NAMES = ("source", "target", "probability")
# What R, MATLAB and Excel call columns that nobody named.
DEFAULT_STEMS = ("V", "X", "Var", "Column", "EndNodes_")


@dataclass(frozen=True)
class Layout:
    """The edges start at row `first_row`, below `header` if there is one.

    `columns` are the source's and the target's, `stated` if usual names or the caller chose them.
    """

    first_row: int = 0
    header: Row | None = None
    names: tuple[str, ...] = ()
    columns: tuple[int, ...] = (0, 1)
    stated: bool = False

    @property
    def direction(self) -> int | None:
        """Gephi's Type column, or one like it."""
        return next(iter(self.others_called("type|directed|direction")), None)

    def others_called(self, pattern: str) -> list[int]:
        """`columns_called`, without the source's and the target's."""
        return [at for at in columns_called(pattern, self.names) if at not in self.columns]

    def only_called(self, pattern: str) -> int | None:
        """The one column of `others_called`, or None. Two are refused."""
        if len(found := self.others_called(pattern)) > 1:
            both = " and ".join(shown(self.names[at]) for at in found[:2])
            raise FbtoolError(f"both {both} may mean the same; rename one")
        return found[0] if found else None

    def ends(self, row: Row) -> tuple[str, ...]:
        """The labels of a row's edge, or its lone label."""
        return tuple(filter(None, (row.cell(column) for column in self.columns)))


def columns_called(pattern: str, names: Sequence[str]) -> list[int]:
    """The columns whose name fits, but for case, punctuation and a unit; shortest name first."""
    keys = [re.sub(r"\(.*?\)|[\W_]", "", name[:80].casefold()) for name in names]
    fitting = [column for column, key in enumerate(keys) if re.fullmatch(pattern, key)]
    return sorted(fitting, key=lambda column: len(keys[column]))


def named_columns(names: Sequence[str], wanted: Columns = ()) -> tuple[int, ...]:
    """Where the `wanted` columns are, or else those with the usual names; () if one is missing."""
    if not wanted:
        source, target = columns_called(_SOURCE, names), columns_called(_TARGET, names)
        return (source[0], target[0]) if source and target else ()
    at = {spell(name): at for spell in (str.casefold, str) for at, name in enumerate(names)}
    found = [w - 1 if isinstance(w, int) else at.get(w, at.get(w.casefold(), -1)) for w in wanted]
    return () if -1 in found else tuple(found)


def named_header(table: TextTable, wanted: Columns = ()) -> int | None:
    """The first row that holds the `wanted` names, or the usual ones."""
    for index, row in enumerate(table.head[:TITLE_ROWS]):
        rest = table.head[index + 1 :]
        # "Edges from players to arms" is a title, although spaces cut it into from and to.
        wordy = table.separator.runs and rest and row.width > max(other.width for other in rest)
        if named_columns(row.cells, wanted) and not wordy:
            labels = {cell for other in (row, *rest) for cell in other.cells}
            below_edges = any(
                above.cells[0] in labels or all(map(is_number, above.cells[:2])) or not rest
                for above in table.head[:index]
                if above.width <= row.width
            )
            return None if below_edges and not wanted else index
    return None


def find_layout(table: TextTable, header: bool | None, wanted: Columns) -> Layout:
    """The layout that the arguments or the columns' names give."""
    head, names = table.head, [name for name in wanted if isinstance(name, str)]
    if header is not False:
        if (index := named_header(table, names)) is not None:
            return below(table, index, wanted)
        index = next((index for index, row in enumerate(head[:TITLE_ROWS]) if row.width > 1), 0)
        if not names and (header or _is_evident_header(table, index)):
            return below(table, index, wanted)
    layout = commented_layout(table, wanted) if names or header is None else Layout()
    if names and not layout.stated:
        raise FbtoolError(f"no header names the columns {label_set(names)}; it starts at {head[0]}")
    if wanted and not names:
        layout = Layout(columns=named_columns((), wanted), stated=True)
    if header is None and (count := _words_above_numbers(head, layout)):
        is_title = not 1 < head[count - 1].width <= max(row.width for row in head[count:])
        return replace(layout, first_row=count) if is_title else below(table, count - 1, wanted)
    return layout


def commented_layout(table: TextTable, wanted: Columns = ()) -> Layout:
    """The layout of a table without a header, unless it is the last comment, as NumPy writes it."""
    names = comment_cells("".join(opening_comments(table.data)[-1:]))
    columns = named_columns(names, wanted) if len(names) == table.head[0].width else ()
    return Layout(0, None, names, columns, stated=True) if columns else Layout()


def _words_above_numbers(head: list[Row], layout: Layout) -> int:
    """How many rows of words that never recur stand above numbered nodes or a column of values."""
    count = next((at for at, row in enumerate(head) if any(map(is_number, row.cells))), 0)
    last, rest = head[count - 1], head[count:]
    edges, labels = [r for r in rest if r.width > 1], {end for r in rest for end in layout.ends(r)}
    recur = any(labels.intersection(layout.ends(row)) for row in head[:count])
    if recur or not edges or count > TITLE_ROWS or last.cells[:1] == last.cells[1:2]:
        return 0
    # A lone letter above numbers is a node; a lone word is a title.
    numbered = all(map(is_number, labels)) and (last.width > 1 or len(last.cells[0]) > 2)
    columns = zip(*(row.cells for row in edges), strict=False)
    valued = {row.width for row in edges} == {last.width} and last.width > 2
    valued &= any(all(map(is_number, column)) for column in columns)
    titles = all(row.width != rest[-1].width for row in head[: max(count - 1, 0)])
    return count if titles and (numbered or valued) else 0


def _is_evident_header(table: TextTable, index: int) -> bool:
    """Whether a row has a blank above row numbers, heads probabilities, or has default names."""
    top, *rest = table.head[index:]
    if top.width > 2 and not top.cells[0] and all(row.cells[0].isdecimal() for row in rest):
        return top.cells[1:3] == ("0", "1") or not is_number(top.cells[1])
    typed = table.separator is ARROWS or (table.separator.runs and top.spelled[0][0] != '"')
    if not typed and rest and top.cells[:2] in [(f"{s}1", f"{s}2") for s in DEFAULT_STEMS]:
        return series(top.cells[0]) not in {series(cell) for row in rest for cell in row.cells}
    return bool(columns_called(PROBABILITY_NAMES, top.cells[2:]))


def below(table: TextTable, index: int, wanted: Columns | None = None) -> Layout:
    """The layout of a table whose header is row `index`. Prices have no `wanted` columns."""
    header, rest = table.head[index], table.head[index + 1 :]
    names, firsts = header.cells, [row.cells[0] for row in rest]
    counting = len(set(firsts)) == len(rest) and all(map(str.isdecimal, firsts))
    if counting and header.width > 1 and {row.width for row in rest} == {header.width + 1}:
        # R quotes its row numbers; R and pandas print a header indented past them.
        indented = header.offset - header.line_start > rest[0].offset - rest[0].line_start + 1
        if indented or all(row.spelled[0].startswith('"') for row in rest):
            names = ("", *names)
        elif counts_up(rest) and not (wanted and named_columns((), wanted)):
            raise FbtoolError(
                f"{header} names one column too few, which may be row numbers; name it"
            )
    if columns := named_columns(names, wanted or ()):
        return Layout(index + 1, header, names, columns, stated=True)
    indexed = len(names) > 2 and columns_called(INDEX, names[:1])
    columns = (1, 2) if indexed and (counts_up(rest) or not names[0]) else (0, 1)
    if (
        columns_called(_SOURCE, names)[:1] not in ([], [columns[0]])
        or columns_called(_TARGET, names)[:1] not in ([], [columns[1]])
        or set(columns_called(ATTRIBUTE, names)) & set(columns)
    ):
        fault = f"{header} leaves open which columns hold edges; name them source and target"
        raise FbtoolError(fault) if wanted is None else in_doubt(f"{fault}, or", columns=None)
    return Layout(index + 1, header, names, columns)
