"""Edge tables: a row is an edge, or one label that declares a node."""

import re
from dataclasses import dataclass

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import doubts, label_doubts
from fbtool.io.cells import Block, Row
from fbtool.io.first_row import unnamed_header
from fbtool.io.header import (
    HEADER_OR_NOT,
    Layout,
    below,
    commented_header,
    find_header,
    named_columns,
)
from fbtool.io.interning import Codes, Spellings
from fbtool.io.labels import cell_label
from fbtool.io.reading import Remarks, assembled
from fbtool.io.separators import ARROWS, BARS, SPACES
from fbtool.io.table import HEAD_ROWS, Table, note_title, opening_comments
from fbtool.limits import MAX_EDGES, require_at_most
from fbtool.sparse import Ints, Mask
from fbtool.text import counted, label_set, shown

_STARTS_AN_ATTRIBUTE = np.isin(np.arange(256), list(b"0123456789+-.{#"))


@dataclass(frozen=True)
class _Rows:
    """`ends` has two codes a row, the same two for a lone label. `ways` has one, or is empty."""

    spellings: Spellings
    ends: Codes
    lone: Mask
    way_spellings: Spellings
    ways: Codes
    unusual: list[Row]


def read_edge_table(
    table: Table, header: bool | None, certain: bool, remarks: Remarks
) -> FeedbackGraph:
    """Read an edge table. If it is `certain` to be one, extra cells raise no doubt."""
    layout = find_header(table, header)
    if layout is None:
        layout, rows = _judge_first_rows(table, remarks)
    else:
        rows = _collect(table, layout, remarks)
    if not len(rows.lone):
        raise FbtoolError(f"it has no nodes: nothing follows the header on {layout.header}")
    _check(table, layout, rows, certain, remarks)
    labels, ends = rows.spellings.nodes(rows.ends)
    if layout.header and header is None and isinstance(labels, list):
        names = layout.names[layout.source], layout.names[layout.target]
        if all(name in labels for name in names):
            raise FbtoolError(
                f"{layout.header} looks like a header, but its words are labels further down; "
                + HEADER_OR_NOT
            )
    label_doubts.note_lookalikes(labels, remarks)
    _describe(table, layout, rows, remarks)
    edges = ~rows.lone if rows.lone.any() else slice(None)
    sources, targets = _directed(table, layout, rows, ends[::2][edges], ends[1::2][edges], remarks)
    del rows  # Sorting the edges needs the memory.
    return assembled(labels, sources, targets, remarks)


def _judge_first_rows(table: Table, remarks: Remarks) -> tuple[Layout, _Rows]:
    """Read every row as an edge, and again without the first if they turn out to be none."""
    layout = commented_header(table)
    rows = _collect(table, layout, remarks)

    def recurs(count: int) -> list[bool]:
        ends = rows.ends
        if not (ends[2 * count :] == ends[0]).any():  # It may be spelled another way.
            _, ends = rows.spellings.nodes(ends)
        return [bool((ends[2 * count :] == end).any()) for end in ends[: 2 * count]]

    skipped = unnamed_header(table, recurs, remarks)
    if not skipped:
        doubts.check_counts_line(table, int((~rows.lone).sum()))
        return layout, rows
    last = table.head[skipped - 1]
    is_title = last.width == 1 or last.width > max(row.width for row in table.head[skipped:])
    layout = Layout(skipped) if is_title else below(table, skipped - 1)
    return layout, _collect(table, layout, remarks)


def _collect(table: Table, layout: Layout, remarks: Remarks) -> _Rows:
    spellings, way_spellings = Spellings(), Spellings()
    ends, ways, lones = [np.empty(0, np.int32)], [np.empty(0, np.int32)], [np.empty(0, bool)]
    unusual: list[Row] = []
    count = 0
    for block in table.blocks(layout.first_row, remarks):
        count += len(block.widths)
        require_at_most(count, MAX_EDGES, "rows")
        cells, lone = _end_cells(block, layout)
        starts, stops = block.starts[cells], block.ends[cells]
        ends.append(spellings.codes(block, starts, stops))
        lones.append(lone)
        if table.separator is ARROWS:
            block.refuse(block.widths > 2, "has several arrows; write one edge a line")
            between = stops[::2][~lone], starts[1::2][~lone]
            ways.append(way_spellings.codes(block, *between))
        elif layout.direction is not None:
            ways.append(_direction_codes(block.keeping(~lone), layout.direction, way_spellings))
        if len(unusual) < HEAD_ROWS:
            unusual += _unusual_rows(block)
    joined = np.concatenate(ends), np.concatenate(lones)
    return _Rows(spellings, *joined, way_spellings, np.concatenate(ways), unusual)


def _end_cells(block: Block, layout: Layout) -> tuple[Ints | slice, Mask]:
    """The source's and the target's cell of each row in turn, and the rows with no target."""
    only_pairs = len(block.starts) == 2 * len(block.widths) and (block.widths == 2).all()
    if (
        only_pairs
        and (layout.source, layout.target) == (0, 1)
        and (block.ends > block.starts).all()
    ):
        return slice(None), np.zeros(len(block.widths), bool)

    def lacking(column: int) -> Mask:
        cell = block.firsts + np.minimum(column, block.widths - 1)
        return (block.widths <= column) | (block.starts[cell] == block.ends[cell])

    block.refuse(lacking(layout.source), "has no source")
    lone = lacking(layout.target)
    block.refuse(lone & (block.widths > max(layout.source, layout.target) + 1), "has no target")
    cells = np.empty(2 * len(lone), np.int64)
    cells[::2] = block.firsts + layout.source
    cells[1::2] = block.firsts + np.where(lone, layout.source, layout.target)
    return cells, lone


def _direction_codes(block: Block, column: int, spellings: Spellings) -> Codes:
    """The code of each row's cell in this column, or -1 where it is blank."""
    cells = block.firsts + np.minimum(column, block.widths - 1)
    given = (block.widths > column) & (block.ends[cells] > block.starts[cells])
    codes = np.full(len(cells), -1, np.int32)
    codes[given] = spellings.codes(block, block.starts[cells[given]], block.ends[cells[given]])
    return codes


def _unusual_rows(block: Block) -> list[Row]:
    """Rows to judge beside the head: the narrowest edge, the widest, and one with a third word."""
    wide = np.flatnonzero(block.widths > 2)
    picks = [*np.flatnonzero(block.widths == 2)[:1]]
    if len(wide):
        wordy = wide[~_STARTS_AN_ATTRIBUTE[block.codes[block.starts[block.firsts[wide] + 2]]]]
        picks += [wide[block.widths[wide].argmin()], block.widths.argmax(), *wordy[:1]]
    return [block.row(pick) for pick in picks]


def _check(table: Table, layout: Layout, rows: _Rows, certain: bool, remarks: Remarks) -> None:
    head = table.head[layout.first_row :]
    label_doubts.check_spellings(table, rows.spellings.joined(), remarks)
    if layout.header or not layout.names:
        label_doubts.note_commented_rows(table, remarks)
    if table.guessed and rows.lone.any() and (table.separator is not SPACES or rows.lone.all()):
        texts = np.array(rows.spellings.texts(), dtype=object)
        on_edges = np.zeros(len(texts), bool)
        on_edges[rows.ends[np.repeat(~rows.lone, 2)]] = True
        label_doubts.check_lone_labels(table, texts[~on_edges].tolist(), texts[on_edges].tolist())
    if table.guessed:
        label_doubts.check_head(table, head, (layout.source, layout.target))
    if not certain:
        if not layout.names:
            doubts.check_column_roles(head)
        later = {row.offset: row for row in rows.unusual if row.offset > head[-1].offset}
        doubts.check_extra_cells(table, head, list(later.values()), len(layout.names), remarks)


def _directed(
    table: Table, layout: Layout, rows: _Rows, sources: Ints, targets: Ints, remarks: Remarks
) -> tuple[Ints, Ints]:
    """Turn or double the edges as their arrows or their Type column say."""
    words = [cell_label(text).casefold() for text in rows.way_spellings.texts()]
    if not words:
        return sources, targets
    if table.separator is ARROWS:
        both = [word in ("--", "↔") or (word[0], word[-1]) == ("<", ">") for word in words]
        back = np.array([word[0] in "<←" for word in words])[rows.ways]
        sources, targets = np.where(back, targets, sources), np.where(back, sources, targets)
    else:
        name = layout.names[layout.direction or 0]
        both_ways = {"undirected", "mutual", "both"}
        if name.casefold() == "directed":
            both_ways |= {"false", "no", "0"}
        both = [word in both_ways for word in words]
        if not any(both) and set(words) != {"directed"}:
            remarks.ignored("extra columns", f"Ignored the column {shown(name)}.")
    mutual = np.array([*both, False])[rows.ways]
    if mutual.all():
        remarks.direction = "undirected"
    elif mutual.any():
        remarks.direction = "partly directed"
        mutual &= sources != targets
        return np.append(sources, targets[mutual]), np.append(targets, sources[mutual])
    return sources, targets


def _describe(table: Table, layout: Layout, rows: _Rows, remarks: Remarks) -> None:
    parts = ["edge list"] if table.separator is SPACES else ["edge list", table.separator.name]
    remarks.kind = ", ".join(parts + ["with a header"] * bool(layout.header))
    top = layout.header or table.head[layout.first_row]
    note_title([row for row in table.head if row.offset < top.offset], remarks)
    used = (layout.source, layout.target, layout.direction)
    if layout.names and layout.names != ("source", "target"):
        remarks.extras.append("column names")
        ends = [
            shown(layout.names[column])
            for column in (layout.source, layout.target)
            if column < len(layout.names)
        ]
        if len(ends) == 2 and (used[:2] != (0, 1) or not named_columns(layout.names)):
            remarks.notes.append(f"Edges go from the column {ends[0]} to the column {ends[1]}.")
    others = [name or "row numbers" for at, name in enumerate(layout.names) if at not in used]
    if table.separator is BARS and layout.names[:1] == ("",):
        others = others[1:]  # A Markdown row opens with a bar.
    unnamed = max((row.width for row in rows.unusual), default=0) - max(len(layout.names), 2)
    if others:
        remarks.ignored("extra columns", f"Ignored the columns {label_set(others, 4)}.")
    if unnamed > 0:
        remarks.ignored("extra columns", f"Ignored {counted(unnamed, 'extra column')}.")
    if not table.separator.runs and rows.lone.any():
        lone = counted(int(rows.lone.sum()), "row")
        remarks.notes.append(f"Read {lone} without a target as declaring a node.")
    _heed_snap_comments(table, len(rows.lone), remarks)


def _heed_snap_comments(table: Table, row_count: int, remarks: Remarks) -> None:
    comments = "\n".join(opening_comments(table.data))
    declared = re.search(r"^# Nodes: \d+ Edges: (\d{1,18})$", comments, re.MULTILINE)
    said = set(re.findall(r"\b(?:un)?directed\b", comments.lower()))
    if declared and comments.startswith("# Undirected graph"):
        remarks.direction = "undirected"
    elif remarks.direction == "directed" and said == {"undirected"}:
        remarks.notes.append("A comment says undirected; --undirected makes edges mutual.")
    if declared and int(declared[1]) > row_count:
        remarks.notes.append(
            f"A comment speaks of {int(declared[1]):,} edges, but the file lists {row_count:,}."
        )
