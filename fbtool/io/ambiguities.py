"""Refuse an edge table that could mean two graphs. docs/formats.md lists the cases."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, filterfalse, takewhile

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.io.cells import SPREADSHEET_ERROR, counts_up
from fbtool.io.edge_rows import EdgeRows
from fbtool.io.header import ATTRIBUTE, columns_called
from fbtool.io.labels import is_number, number, series
from fbtool.io.reading import Remarks, in_doubt
from fbtool.io.source import line_at
from fbtool.io.table import (
    ARROW,
    ARROWS,
    BARS,
    COLON_COMMAS,
    COLON_SPACES,
    MISSING,
    SPACES,
    TextTable,
)
from fbtool.text import shown

_UNNAMED_COLUMNS = (("0", "1"), ("u", "v"))  # As pandas and this manual call them.
_SAMPLE_ROWS = 500_000
_BRACKET = "is part of something in brackets; write each edge as `u v`"
_COMPARED = 2000  # Labels searched for lookalikes.
_WRAPPING = re.compile(r"\x1b\[[\d;]*[mK]|^['‘“\"]|['’”\",;]+$")
_ODD = re.compile(r"(?s)\d++[.eE]|['‘“\"０-９-]|[^\x1b,;]*+.")  # Such a label may respell another.
_DECIMAL = re.compile(r"-?\d{1,17}(?:[.,]\d+|(?:\.\d+)?[eE][-+]\d\d?)")


def check_first_row(rows: EdgeRows, remarks: Remarks) -> None:
    """Refuse a header of labels, and a first edge that is unlike the rest or gives their size."""
    table, layout, ends = rows.table, rows.layout, rows.ends
    if layout.header:
        words = [layout.names[at] for at in layout.columns if at < len(layout.names)]
        if isinstance(rows.labels, list) and sum(word in rows.labels for word in words) == 2:
            doubt = f"{layout.header} may be a header, but has labels further down;"
            raise in_doubt(doubt, header=[True, False])
    elif not layout.first_row and not rows.lone[1:].all():
        if table.separator is not ARROWS:
            _check_size_line(rows)
        # Nodes are numbered as they appear, so the first row has node 0.
        if (lowest := ends[2:].min()) and _stands_apart(rows, lowest <= ends[1], remarks):
            doubt = f"{table.head[0]} may be a header or a title; start a title with #, or"
            raise in_doubt(doubt, header=False if rows.lone[0] else [True, False])


def _stands_apart(rows: EdgeRows, touches: bool, remarks: Remarks) -> bool:
    """Whether a first row, whose source is in no other row, may be a header or a title."""
    table, (first, *rest) = rows.table, rows.head
    labels, *others = map(rows.layout.ends, rows.head)
    uses = Counter(label for ends in others for label in ends)
    known = set(map(series, uses))
    if labels[:1] == labels[1:] or (len(labels) == 1 and any(len(ends) == 1 for ends in others)):
        return False
    if len(labels) == 2 and table.separator is ARROWS:
        return False
    set_off = table.data.rfind(b"\n\n", first.offset, rest[-1].offset) == rest[0].line_start - 2
    if series(labels[0]) not in known and (set_off or known == {"0"}):  # As `Figure 1` would be.
        return True
    if touches or len(labels) == 1:
        return not touches and series(labels[0]) not in known
    typed = table.separator is SPACES
    separate_pairs = sum(len(ends) == 2 and uses[ends[0]] == uses[ends[1]] == 1 for ends in others)
    has_company = 10 * separate_pairs >= len(rest)
    if labels in _UNNAMED_COLUMNS:
        return not (chr(ord(labels[1]) + 1) in uses and (has_company or typed))
    if known.issuperset(map(series, labels)) and (typed or "0" in series(labels[0])):
        return False
    if typed and has_company:
        remarks.notes.append(f"Read {first} as an edge, not as a header.")
    return not (typed and has_company)


def _check_size_line(rows: EdgeRows) -> None:
    """Refuse a first row that counts the nodes, or the nodes and the edges, below it."""
    first, labels = rows.head[0], rows.labels
    if isinstance(labels, list) or rows.layout.stated or first.width > 4:
        return
    nodes, edges = labels[rows.ends[:2]].tolist()
    count, widths = len(rows.lone) - 1, rows.body.widths[1:]
    # METIS lists each node's neighbours. Its third number says if nodes and edges have weights.
    code = first.cell(2).zfill(2)
    cells = 2 * edges * (1 + (code[-1] == "1")) + nodes * (code[-2] == "1")
    if widths.sum() == cells and count <= nodes and re.fullmatch("0?[01]{2}", code) and nodes > 2:
        fault = f"{first} may give the graph's size, as in METIS; write only one edge a line, or"
        raise in_doubt(fault, header=False)
    filled = not rows.table.complete or labels[rows.ends[2:]].max() >= nodes - 1
    fitting = np.delete(labels, rows.ends[1]).max(initial=0) <= nodes
    if nodes < 3 or first.width > 2 or not (fitting and filled):
        return
    if edges == count - rows.lone.sum() if first.width == 2 else not rows.lone[2:].any():
        raise in_doubt(f"{first} may give the graph's size; start it with #, or", header=False)


def check_last_row(rows: EdgeRows) -> None:
    """Refuse a last row of new labels that counts the rows, or mixes numbers with words anew."""
    count, (source, target) = len(rows.lone), rows.ends[-2:].tolist()
    if count < 3 or isinstance(rows.labels, np.ndarray):
        return
    labels, known = (rows.labels[source], rows.labels[target]), rows.ends[:-2].max()
    kinds = {is_number(label) for row in rows.head[: count - 1] for label in rows.layout.ends(row)}
    counts_rows = labels[1] == str(count - 1)
    new = source > known and (target > known or counts_rows)
    unlike = len(kinds) == 1 and any(is_number(label) not in kinds for label in labels)
    looped = source == target and not rows.lone[-1]
    if new and not looped and (unlike or (counts_rows and not is_number(labels[0]))):
        doubt = f"{rows.body.row(-1)} may be a total or a footer; remove it, or"
        raise in_doubt(doubt, format="edges")


def check_further_columns(rows: EdgeRows) -> None:
    """Refuse a table whose further columns may change what its rows mean."""
    if rows.body.widths.max() > 2 + (rows.probability_column == 2):
        if not rows.layout.stated:
            _check_rival_columns(rows)
        if rows.layout.names or not rows.layout.stated:
            _check_unnamed_cells(rows)
        _check_denials(rows)


def _list_or_edges(doubt: str) -> FbtoolError:
    advice = "write one edge a line, with labels that have spaces in quotes, or"
    return in_doubt(f"{doubt}; {advice}", format=["adjacency-list", "edges"])


def _check_rival_columns(rows: EdgeRows) -> None:
    """Refuse if two other columns share their labels far more than the source and the target."""
    table, layout, head = rows.table, rows.layout, rows.head
    whole = all(number(cell) % 1 == 0 for row in head[:2] for cell in row.cells)
    if whole and not layout.names and len(head) <= 2 and head[0].width == head[-1].width > 3:
        raise _list_or_edges(f"{head[0]} may be sources above targets, or several edges")
    named = columns_called(ATTRIBUTE, layout.names)
    rivals = [
        column
        for column, cells in rows.further_columns().items()
        if column not in named and cells != {"1"} and not any(number(c) % 1 > 0 for c in cells)
    ]
    if not rivals or len({row.width for row in head} - {1}) > 1:
        return
    sources, targets = (np.bincount(rows.ends[at::2], minlength=len(rows.labels)) for at in (0, 1))
    counter = sources.max() == 1  # A column that never repeats may number the rows.
    if not counter and 2 * np.count_nonzero(sources * targets) > len(sources):
        return
    sample = rows.body[:_SAMPLE_ROWS]
    holds = {at: set(sample.column(at)) - {b""} for at in sorted((*layout.columns, *rivals))}
    overlaps = {
        (a, b): len(holds[a] & holds[b]) / (len(holds[a] | holds[b]) or 1)
        for a, b in combinations(holds, 2)
    }
    own = overlaps.pop((layout.columns[0], layout.columns[1]))
    # Row numbers overlap small labels by chance, and so do small weights with the sources.
    numbered = layout.columns[0] == 0 and len(head) > 2 and counts_up(head)
    overlaps = {pair: share for pair, share in overlaps.items() if pair[0] or not own}
    best = max(overlaps, key=overlaps.__getitem__)
    if overlaps[best] >= max(0 if numbered else own if counter else 2 * own, 0.25):
        doubt = f"the edge of {head[0]} may be in two other columns, which share their labels;"
        doubt += " put labels with spaces in quotes, or" * table.separator.runs
        doubt += " name the format adjacency-list if it is one, or" * int(counter)
        raise in_doubt(doubt, columns=[(a + 1, b + 1) for a, b in (best, layout.columns)])


def _check_unnamed_cells(rows: EdgeRows) -> None:
    """Refuse cells that may be further nodes, or the rest of a label."""
    table, named = rows.table, len(rows.layout.names)
    sample = [row for row in rows.head if row.width > 1]
    if (other := ~np.isin(rows.body.widths, [1, *(row.width for row in sample)])).any():
        sample.append(rows.body.row(other.argmax()))
    # A dictionary of attributes or a comment ends the row.
    ending = [
        takewhile(lambda c: c[:1] not in ("#", "{"), r.cells[max(named, 2) :]) for r in sample
    ]
    extras = [[cell for cell in cells if cell.lower() not in MISSING] for cells in ending]
    values = {cell for cells in extras for cell in cells}
    labels = {label for row in sample for label in rows.layout.ends(row)}
    whole, words = all(map(str.isdecimal, values)), {v for v in values if not is_number(v)}
    spaced = table.separator.runs or (table.guessed and table.separator is BARS)
    known = set(map(series, labels))
    stray = {word for word in words if spaced or named or series(word) in known}
    # In a list of neighbours, no source comes twice, nor any node in a row.
    distinct = all(len(set(row.cells[1:])) == len(row.cells) - 1 for row in sample)
    distinct |= len(sample) > 2 and counts_up(sample)
    if values - {"1"} and distinct and np.bincount(rows.ends[::2]).max() == 1:
        gapless = whole and (np.diff(np.sort(list(map(number, labels | values)))) == 1).all()
        stray |= values if gapless or values <= set(map(str, rows.labels)) else set()
    for row, cells in zip(sample, extras, strict=True):
        # Weights may be missing here and there, if they cannot be taken for nodes.
        if len(cells) != len(extras[0]) and (words or (whole and any(map(is_number, labels)))):
            raise _list_or_edges(f"{sample[0]} and {row} differ in length")
    if wordy := [row for row, cells in zip(sample, extras, strict=True) if stray & set(cells)]:
        raise _list_or_edges(f"{wordy[0]} has more cells than an edge needs")


def _check_denials(rows: EdgeRows) -> None:
    """Refuse a column of 0s and 1s, an infinity, a 0 among all pairs, and -1 for an earlier +1."""
    nodes, count = len(rows.labels), len(rows.body)
    half = nodes * (nodes - 1) // 2
    every_pair = count > 3 and count in (nodes**2, 2 * half, half, half + nodes)
    every_pair = every_pair and len(np.unique(rows.pairs())) == count
    for column, first_cells in rows.further_columns().items():
        if not every_pair and not all(map(is_number, first_cells)):
            continue
        values = rows.body.column(column).numbers()
        others = values[(values < 1) | (values > 1)]
        denied = np.isinf(values) | ((every_pair or not others.any()) & (values == 0))
        if len(others) and (others == -1).all():
            denied = (values == -1) & np.isin(rows.pairs(), rows.pairs()[values == 1])
        if others.any() or 1 in values:  # A column of nothing but 0s tells no rows apart.
            doubt = f"may say in column {column + 1} that it is no edge; list only edges, or give "
            rows.body.refuse(denied, doubt, Argument("format", "edges"))


def _quote_it(doubt: str) -> FbtoolError:
    return in_doubt(f"{doubt}; if it is one label, put it in quotes or", delimiter=None)


def check_spellings(table: TextTable, spellings: list[str], stated: bool, remarks: Remarks) -> None:
    """Refuse unquoted labels that hold syntax, unless their columns are `stated`."""
    signs = {SPREADSHEET_ERROR: "is a spreadsheet's error"}
    if not stated:
        spaced = table.separator.runs or table.separator is ARROWS
        signs |= {
            rf".*?(?:\t|{ARROW})": "holds an arrow or a tab",
            ".*[,;]" if spaced else ".*[,;]$": "holds a comma or a semicolon",
            r"[^([{]*+(?<!\x1b)[(\[{][^)\]}]*+$|\{['}]|[^<>]++>$": _BRACKET,
            "// |[-:=>~/`]++$": "is a comment, a ruled line or a bare sign",
        }
    if table.separator in (ARROWS, COLON_SPACES, COLON_COMMAS):
        signs |= {
            r"[\[{]": _BRACKET,
            "(?:[-*•]|[0-9]+[.)]) ": "starts with a list's bullet or number",
            "(?:[–—∅]|[nN]one|[nN]othing)$": "may mean no node",
        }
    # Ordinary words and numbers, of which there may be millions, show none of the signs.
    unquoted = list(filterfalse(re.compile(r'"|(?![nN]o)[\w.]++$').match, spellings))
    for sign, complaint in signs.items() if table.guessed else ():
        for spelled in filter(re.compile(sign, re.DOTALL).match, unquoted):
            raise _quote_it(f"{_place(table, spelled)} {complaint}")
    marked = {spelled.encode() for spelled in unquoted if spelled[0] in "#%"}
    for start in re.finditer(rb"(?m)^[ \t]*+([#%][^\s,;]+)", table.data) if marked else ():
        if start[1] in marked:
            line = line_at(table.data, start.start(1))
            raise FbtoolError(f"line {line} reads as a comment, but may be an edge; quote it")
    if any("\n" in spelled for spelled in spellings):
        remarks.notes.append("A quoted label runs over several lines.")


def check_labels(rows: EdgeRows, certain: bool, remarks: Remarks) -> None:
    """Refuse two spellings of a node, and a cell that may be an edge, several labels, or R's NA."""
    table, layout = rows.table, rows.layout
    if isinstance(rows.labels, np.ndarray):
        return
    if not certain and (pair := _twins(rows.labels)):
        doubt = " and ".join(_place(table, label) for label in pair)
        raise in_doubt(f"{doubt} may be one node; spell them alike, or for two", format="edges")
    folded: dict[str, str] = {}
    for label in rows.labels[:_COMPARED]:
        alike = unicodedata.normalize("NFKC", label).casefold().lstrip("0").rstrip(".")
        if (other := folded.setdefault(alike, label)) != label:
            remarks.notes.append(f"{shown(other)} and {shown(label)} are different nodes.")
            break
    if not table.guessed:
        return
    quotes = "NA" in rows.spellings and table.head[0].spelled[0].startswith('"')
    if quotes and all(re.match('NA$|["0-9-]', spelled) for spelled in rows.spellings):
        raise _quote_it(f"{_place(table, 'NA')} is R's missing value; leave the cell blank")
    if rows.lone.any():
        _check_lone_labels(rows, rows.labels)
    keys = [re.fullmatch(r"(\w+):\w[^:]*", row.text) for row in rows.head]
    if all(keys) and len({key[1] for key in keys if key}) == len(keys) > 1:
        raise _quote_it(f"{rows.head[0]} may list what a node sees; put a space after each colon")
    sources = {layout.ends(row)[0] for row in rows.head}
    labels = {label for row in rows.head for label in layout.ends(row)}
    weighable = table.separator is ARROWS and not any(" " in label for label in sources)
    for row in rows.head:
        text = "".join(row.spelled[layout.columns[1] :][:1])[:200]
        first, *more = re.split(r"(?:[ ,;|&]|\band\b)+", text)
        remark = re.match(r"(.+?)(?: +(?:#|%|//)|# )", text)
        weight = weighable and re.search(r" (?:[-+]?[\d.]+|[\[({].*)$", text)
        several = weight or {first, *more} <= labels or (remark and remark[1] in labels)
        if more and several and text[0] != '"' and text not in sources:
            raise _quote_it(f"{row} may have several targets, a weight or a comment in one cell")


def _check_lone_labels(rows: EdgeRows, labels: list[str]) -> None:
    on_edges = np.bincount(rows.ends[np.repeat(~rows.lone, 2)], minlength=len(labels)) > 0
    lone = [labels[node] for node in np.flatnonzero(~on_edges)]
    spaced = any(" " in labels[node] for node in np.flatnonzero(on_edges))
    sign = re.compile(r"[\t,;|]|" + ARROW + "| " * (not spaced))
    if not on_edges.any() and all(re.fullmatch(r"\w+[^\w.]+\w+", label) for label in lone):
        sign = re.compile(r"\W")
    suspects = [label for label in lone if sign.search(label)]
    bare = set(rows.spellings)
    for label in suspects:  # Quotes settle it, unless every row is one quoted cell.
        if label in bare or len(suspects) == len(labels) > 1:
            doubt = "stands alone, but may be a whole edge in one cell, or a remark"
            raise _quote_it(f"{_place(rows.table, label)} {doubt}")


def _twins(labels: Sequence[str]) -> tuple[str, str] | None:
    """Two labels that are one number, or one label without quotes, colours or a last comma."""
    odd = list(filter(_ODD.match, labels))
    plain = {label: label for label in labels} if odd else {}
    for label in odd:
        key = unicodedata.normalize("NFKC", _WRAPPING.sub("", label))
        key = repr(number(key)).removesuffix(".0") if _DECIMAL.fullmatch(key) else key
        if (other := plain.setdefault(key, label)) != label:
            return other, label
    return None


def _place(table: TextTable, spelling: str) -> str:
    cell = re.compile(rb"(?<!\w)" + re.escape(spelling.encode()) + rb"(?!\w)")
    found = cell.search(table.data, table.head[0].offset)
    return f"{shown(spelling)} on line {line_at(table.data, found.start() if found else 0)}"
