"""Edge tables and adjacency lists. In both, a row with one label declares a node."""

import re

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import ambiguities
from fbtool.io.cells import Cells
from fbtool.io.edge_probabilities import read_probabilities
from fbtool.io.edge_rows import EdgeRows, read_nodes
from fbtool.io.header import WRITTEN_NAMES, Columns, find_layout
from fbtool.io.reading import UNDIRECTED_HINT, Remarks, assembled
from fbtool.io.source import line_at
from fbtool.io.table import ARROWS, SPACES, TextTable, note_title, opening_comments
from fbtool.probabilities import OR_IGNORE, are_probabilities
from fbtool.sparse import Mask
from fbtool.text import counted, label_set, shown


def read_edge_table(
    table: TextTable, header: bool | None, columns: Columns, certain: bool, remarks: Remarks
) -> FeedbackGraph:
    """Read an edge table. If it is `certain` to be one, every row is an edge as it stands."""
    layout = find_layout(table, header, columns)
    widest = max(len(layout.names), *(row.width for row in table.head))
    if len(set(layout.columns) & set(range(widest))) < len(columns):
        fault = f" must be two different ones of the {counted(widest, 'column')}, counted from 1"
        raise FbtoolError(Argument("columns", tuple(columns)), fault)
    rows = EdgeRows(table, layout)
    rows.probability_column, probabilities = read_probabilities(rows, remarks.weights)
    ambiguities.check_spellings(table, rows.spellings, layout.stated, remarks)
    if header is None:
        ambiguities.check_first_row(rows, remarks)
    ambiguities.check_labels(rows, certain, remarks)
    if not certain:
        ambiguities.check_further_columns(rows)
        ambiguities.check_last_row(rows)
    _describe(rows, remarks)
    _note_commented_row(table, remarks)
    if probabilities is not None:
        rows.body.refuse(np.isnan(probabilities) & ~rows.lone, "has no probability; 1 means sure")
        outside = ~are_probabilities(probabilities) & ~rows.lone
        rows.body.refuse(outside, "has a probability outside [0, 1]", *OR_IGNORE)
        probabilities = probabilities[~rows.lone]
    sources, targets = rows.ends[::2][~rows.lone], rows.ends[1::2][~rows.lone]
    mutual = _snap_says_undirected(table, len(rows.body), remarks) or _typed_mutual(rows, remarks)
    if table.separator is ARROWS:
        edges = rows.body[~rows.lone]
        arrows = Cells(table.data, edges.column(0).ends, edges.column(1).starts)
        mutual |= arrows.mapped(re.compile("--$|↔|<.*>").match, bool)
        back = arrows.mapped(re.compile("[<←]").match, bool)
        sources, targets = np.where(back, targets, sources), np.where(back, sources, targets)
    return assembled(rows.labels, sources, targets, remarks, probabilities, mutual)


def read_adjacency_list(table: TextTable, header: bool | None, remarks: Remarks) -> FeedbackGraph:
    """Read rows that give a node, and then every node that it sees."""
    body = table.body(int(bool(header)))
    body.refuse(~body.column(0).filled, "has no source")
    cells = body.firsts[0] + np.flatnonzero(body.cells[body.firsts[0] :].filled)
    spellings, labels, nodes = read_nodes(body.cells[cells])
    ambiguities.check_spellings(table, spellings, False, remarks)
    firsts = cells.searchsorted(body.firsts)
    sources = np.repeat(nodes[firsts], np.diff(firsts, append=len(nodes)) - 1)
    remarks.kind = "adjacency list"
    return assembled(labels, sources, np.delete(nodes, firsts), remarks)


def _typed_mutual(rows: EdgeRows, remarks: Remarks) -> Mask | bool:
    """Which edges go both ways, according to Gephi's Type column or one like it."""
    if (column := rows.layout.direction) is None:
        return False
    name, words = rows.layout.names[column], rows.body.column(column).mapped(str.casefold, object)
    denials = ("false", "no", "0") if name.casefold() == "directed" else ()
    mutual = np.isin(words[~rows.lone], ("undirected", "mutual", "both", *denials))
    if not mutual.any() and set(words) - {"directed", ""}:
        remarks.ignored("extra columns", f"Ignored the column {shown(name)}.")
    return mutual


def _describe(rows: EdgeRows, remarks: Remarks) -> None:
    table, layout, names = rows.table, rows.layout, rows.layout.names
    parts = ["edge list"] if table.separator is SPACES else ["edge list", table.separator.name]
    remarks.kind = ", ".join(parts + ["with a header"] * bool(layout.header))
    note_title(table.head[: layout.first_row - bool(layout.header)], remarks)
    if names and names not in (WRITTEN_NAMES, WRITTEN_NAMES[:2]):
        remarks.extras.append("column names")
    if rows.probability_column is not None and remarks.weights == "ignore":
        remarks.ignored("probabilities", "Ignored the probabilities: any but 0 is a sure edge.")
    names += ("",) * int(rows.body.widths.max() - len(names))
    used = rows.used_columns()
    if others := [name or str(at + 1) for at, name in enumerate(names) if at not in used]:
        remarks.ignored("extra columns", f"Ignored the columns {label_set(others, 4)}.")


def _note_commented_row(table: TextTable, remarks: Remarks) -> None:
    """Point out a line such as `#tag,b`, which a spreadsheet would have saved as a row."""
    data, separator = table.data, re.escape(table.separator.byte)
    end = 0 if table.separator.runs else max(data.rfind(b"#"), data.rfind(b"%")) + 1000
    if found := re.compile(rb"(?m)^[#%]\w[^\n]*?" + separator).search(data, 0, end):
        line = line_at(data, found.start())
        remarks.notes.append(f"Skipped line {line} as a comment; if it is an edge, quote it.")


def _snap_says_undirected(table: TextTable, row_count: int, remarks: Remarks) -> bool:
    comments = "\n".join(opening_comments(table.data))
    declared = re.search(r"^# Nodes: \d+ Edges: (\d{1,18})$", comments, re.MULTILINE)
    if declared and int(declared[1]) > row_count:
        remarks.notes.append(f"A comment speaks of {declared[1]} edges, but there are {row_count}.")
    is_undirected = bool(declared) and comments.startswith("# Undirected graph")
    said = set(re.findall(r"\b(?:un)?directed\b", comments.lower()))
    if said == {"undirected"} and not is_undirected:
        remarks.notes.append(UNDIRECTED_HINT)
    return is_undirected
