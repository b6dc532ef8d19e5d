"""Signs that a label holds something else: syntax, a remark, or several labels."""

import re
import unicodedata

from fbtool.errors import FbtoolError
from fbtool.io.cells import SPREADSHEET_ERROR, Row
from fbtool.io.reading import Remarks
from fbtool.io.separators import ARROW, ARROWS, COLON_COMMAS, COLON_SPACES
from fbtool.io.source import line_at
from fbtool.io.table import Table
from fbtool.sparse import Ints
from fbtool.text import shown

_QUOTE_IT = "if it is a label, put it in quotes or give --delimiter"
_BRACKET = "opens a bracket; write each edge as `u v`, without brackets"
_LOOKALIKE_LABELS = 10_000


def check_spellings(table: Table, spellings: bytes, remarks: Remarks) -> None:
    """Refuse unquoted labels that hold what looks like syntax. `spellings` lie between NULs."""
    if not spellings.translate(None, b"\x000123456789"):
        return
    # Each sign is looked for only if one of its bytes is there, which ordinary labels never pass.
    signs = [
        (b"\t", rb"[^\0\t]*+\t", "holds a tab, but the other rows do not split there"),
        (b"<>\xe2", rb"[^\0]*?(?:" + ARROW.encode() + b")", "holds an arrow, unlike other rows"),
        (b"{", rb"\{['}]", "looks like a dictionary of attributes"),
        (b"(", rb"\([^\0)]*+\0", _BRACKET),
        # The bracket of a terminal's colour code is never closed.
        (b"[{", rb"[^\0[{]*+(?<!\x1b)[\[{][^\0\]}]*+\0", _BRACKET),
        (b"/", rb"//(?: |\0)", "looks like a comment, which starts with #"),
        (b"#", SPREADSHEET_ERROR, "is a spreadsheet's error"),
        (b"-=`", rb"[-=`:+]{3,}+\w*+\0", "looks like a ruled line or a code fence"),
    ]
    if table.separator in (ARROWS, COLON_SPACES, COLON_COMMAS):
        signs += [
            (b"[{", rb"[\[{]", _BRACKET),
            (b" ", "(?:[-*]|•|[0-9]+[.)]) ".encode(), "starts with a list's bullet or number"),
            (b"-/\xe2nN", "(?:-|/|–|—|∅|[nN]one|[nN]othing)\\0".encode(), "may mean no node"),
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
    if not on_edges and len(lone) > 1 and all(re.fullmatch('".+[ \t,;].+"', t) for t in lone):
        raise FbtoolError(
            f"{_place(table, lone[0].encode())} is one quoted cell, as is every row, so there are "
            "no edges; split the rows into columns, or give --delimiter if they are nodes"
        )
    if not on_edges and all(re.fullmatch(r"\w+[^\w.]+\w+", text) for text in lone):
        suspects = lone
    for text in suspects:
        if not text.startswith('"'):
            raise FbtoolError(
                f"{_place(table, text.encode())} stands alone, but looks like an edge with another "
                f"separator, or a remark; {_QUOTE_IT}"
            )


def check_head(table: Table, rows: list[Row], columns: tuple[int, int]) -> None:
    """Refuse unquoted cells of the first rows that hold a label and something more."""
    keys = [re.fullmatch(r"(\w+):\w[^:]*", row.text) for row in rows]
    if all(keys) and len({key[1] for key in keys if key}) == len(rows) > 1:
        raise FbtoolError(
            f"{rows[0]} may list what a node sees; if so, put a space after each colon, or else "
            "give --delimiter"
        )
    source, target = columns
    sources = {row.cells[source] for row in rows if source < len(row.cells)}
    edges = [row for row in rows if target < row.width]
    labels = sources | {row.cells[target] for row in edges}
    weighable = table.separator is ARROWS and not any(" " in label for label in sources)
    for row in edges:
        text = row.spelled[target][:200]
        if text.startswith('"') or text in sources:
            continue
        parts = re.split(r"(?:[ ,;|]|\band\b|&)+", text)
        remark = re.match(r"(.+?)(?: +(?:#|%|//)|# )", text)
        if weighable and re.search(r" (?:[-+]?[\d.]+|[\[({].*)$", text):
            complaint = "seems to have a weight after its target"
        elif len(parts) > 1 and set(parts) <= labels:
            complaint = "seems to have several targets; write one edge a line"
        elif remark and remark[1] in labels:
            complaint = "seems to end in a comment, which needs a # with a space on each side"
        else:
            continue
        raise FbtoolError(f"{row} {complaint}; {_QUOTE_IT}")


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
