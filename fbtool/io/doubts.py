"""Signs that an edge table means something other than what it would be read as."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.cells import SPREADSHEET_ERROR, Row
from fbtool.io.header import HEADER_OR_NOT, label_form
from fbtool.io.numbers import is_number, number
from fbtool.io.reading import Remarks
from fbtool.io.separators import ARROW, ARROWS, BARS
from fbtool.io.source import line_at
from fbtool.io.table import Table
from fbtool.sparse import Ints
from fbtool.text import shown

_LIST_OR_COLUMNS = (
    "give --format adjacency-list if a row lists all that a node sees, or --format edges to "
    "ignore the extra columns"
)
_QUOTE_IT = "if it is a label, put it in quotes or give --delimiter"
_LOOKALIKE_LABELS = 10_000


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


def check_spellings(table: Table, spellings: bytes, remarks: Remarks) -> None:
    """Refuse unquoted labels that hold what looks like syntax. `spellings` lie between NULs."""
    if not spellings.translate(None, b"\x000123456789"):
        return
    # Each sign is looked for only if one of its bytes is there, which ordinary labels never pass.
    signs = [
        (b"\t", rb"[^\0\t]*+\t", "holds a tab, but the other rows do not split there"),
        (b"<>\xe2", rb"[^\0]*?(?:" + ARROW.encode() + b")", "holds an arrow, unlike other rows"),
        (b"(", rb"\([^\0)]*+\0", "opens a bracket; write each edge as `u v`, without brackets"),
        (b"[", rb"\[[^\0\]]*+\0", "opens a bracket; write each edge as `u v`, without brackets"),
        (b"{", rb"\{['}]", "looks like a dictionary of attributes"),
        (b"#", SPREADSHEET_ERROR, "is a spreadsheet's error"),
        (b"-=`", rb"[-=`:+]{3,}+\w*+\0", "looks like a ruled line or a code fence"),
    ]
    if table.separator.runs or table.separator is ARROWS:
        signs.append((b",;", rb"[^\0,;]*+[,;]", "holds a comma or a semicolon"))
    else:
        signs.append((b",;", rb"[^\0]*[,;]\0", "ends in a comma or a semicolon"))
    for marks, sign, complaint in signs if table.guessed else ():
        if any(mark in spellings for mark in marks):
            found = re.search(rb'\0(?!")(?=' + sign + rb")([^\0]+)", spellings)
            if found:
                raise FbtoolError(f"{_place(table, found[1])} {complaint}; {_QUOTE_IT}")
    if b"#" in spellings or b"%" in spellings:
        _check_comment_marks(table, spellings, remarks)
    if b"\n" in spellings:
        remarks.notes.append("A quoted label runs over several lines.")


def _check_comment_marks(table: Table, spellings: bytes, remarks: Remarks) -> None:
    marked = set(re.findall(rb"\0([#%][^\0]+)", spellings))
    if marked:
        for start in re.finditer(rb"(?m)^[ \t]*+([#%][^\s,;]+)", table.data):
            if start[1] in marked:
                raise FbtoolError(
                    f"line {line_at(table.data, start.start(1))} reads as a comment, but "
                    f"{shown(start[1].decode())} is a label elsewhere; put it in quotes"
                )
    if inner := re.search(rb'\0(?!")((?:[^\0]* )?#[^\0]+)', spellings):
        remarks.notes.append(
            f"Read {shown(inner[1].decode())} as a label; a comment there needs a space after #."
        )


def note_commented_rows(table: Table, remarks: Remarks) -> None:
    """Point out a line such as `#tag,b`, which a spreadsheet would have saved as a row."""
    data, separator = table.data, re.escape(bytes([table.separator.byte]))
    last_mark = max(data.rfind(b"#"), data.rfind(b"%"))
    if last_mark >= 0 and not table.separator.runs:
        rowlike = re.compile(rb"(?m)^[#%]\w[^\n" + separator + rb"]*+" + separator)
        if found := rowlike.search(data, 0, last_mark + 1000):
            remarks.notes.append(
                f"Skipped line {line_at(data, found.start())} as a comment; a label that starts "
                "with # or % needs quotes."
            )


def check_lone_labels(table: Table, lone: list[str], on_edges: list[str]) -> None:
    """Refuse a would-be node that looks like an edge with another separator."""
    sign = r"[,;|]" if any(" " in label for label in on_edges) else r"[ ,;|]"
    known = set(on_edges)
    suspects = [text for text in lone if text not in known and re.search(sign, text)]
    if not on_edges and all(re.fullmatch(r"\w+[^\w.]+\w+", text) for text in lone):
        suspects = lone
    for text in suspects:
        if not text.startswith('"'):
            raise FbtoolError(
                f"{_place(table, text.encode())} stands alone, but looks like an edge with another "
                f"separator, or a remark; {_QUOTE_IT}"
            )


def check_arrow_rows(rows: list[Row]) -> None:
    if not any(" " in row.cells[0] for row in rows):
        for row in rows:
            if re.search(r'^[^"].* (?:[-+]?[\d.]+|[\[({].*)$', row.spelled[-1][:200]):
                raise FbtoolError(f"{row} seems to have a weight after its target; {_QUOTE_IT}")


def check_counts_line(table: Table, edge_rows: int, remarks: Remarks) -> None:
    """Refuse a first row that gives the number of nodes, or of nodes and edges."""
    first, *rest = table.head
    cells = [cell for row in table.head for cell in row.cells[:2]]
    if first.width > 2 or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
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
    if counts and first.width == 2 and set(map(int, first.cells)) <= used:
        remarks.notes.append(f"Read {first} as an edge; if it gives the counts, use --header.")
    elif counts:
        advice = HEADER_OR_NOT if first.width == 2 else "start it with #, or give --no-header"
        raise FbtoolError(f"{first} may be a header that gives the graph's size; {advice}")


def note_lookalikes(labels: list[str] | Ints, remarks: Remarks) -> None:
    """Point out two labels that may have been meant as one."""
    if isinstance(labels, list) and len(labels) <= _LOOKALIKE_LABELS:
        seen: dict[str, str] = {}
        for label in labels:
            folded = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
            key = re.sub(r"^0+(?=\d)|(?<=\d)\.0{1,20}$", "", folded).strip(".'‘’“”")
            if (other := seen.setdefault(key, label)) != label:
                remarks.notes.append(f"{shown(other)} and {shown(label)} are different nodes.")
                return


def _place(table: Table, spelling: bytes) -> str:
    line = line_at(table.data, table.data.find(spelling, table.head[0].offset))
    return f"{shown(spelling.decode())} on line {line}"
