"""Cut text into rows and cells. Every table goes through here.

A cell is kept as its place in the file's bytes, because a string for each cell of a large file
would take gigabytes. Separators are looked for in a masked copy of the text, which has the same
length, and in which comments and the contents of quotes are overwritten.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fbtool.errors import FbtoolError
from fbtool.io.labels import cell_label, number
from fbtool.io.source import line_at
from fbtool.limits import MAX_EDGES, MAX_LINE_LENGTH, MAX_NODES, require_at_most
from fbtool.sparse import Floats, Ints, Mask
from fbtool.text import shown

BLOCK_BYTES = 2**19  # Text is cut a block at a time, so that the working arrays stay small.
# Such a cell at the start of a line must not hide the row as a comment.
SPREADSHEET_ERROR = r"#(?:N/A|NV\b|NAME\?|[A-Z/0]{3,9}!)"
_TAB, _NEWLINE, _SPACE, _QUOTE = b'\t\n "'
_CUT = b"\xff"  # Never part of UTF-8.
# Makes float() take decimal commas, and refuse 1_000, nan and inf.
_FOR_FLOAT = bytes.maketrans(b",_nN", b".???")


@dataclass(frozen=True)
class Separator:
    """What stands between cells: one byte, or else any match of `pattern`.

    Where `runs` is set, spaces and tabs separate too, and several in a row count as one.
    """

    name: str
    byte: bytes = _CUT
    pattern: bytes = b""
    runs: bool = False
    beside_quotes: bytes = b""


@dataclass(frozen=True)
class Cells:
    """Some cells of a table. Cell c is `data[starts[c]:ends[c]]`, with its quotes if it has any."""

    data: bytes
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice | Mask | Ints) -> Cells:
        return Cells(self.data, self.starts[chosen], self.ends[chosen])

    def __iter__(self) -> Iterator[bytes]:
        data, spans = self.data, zip(self.starts.data, self.ends.data, strict=True)
        return (data[start:end] for start, end in spans)

    @property
    def filled(self) -> Mask:
        """Which cells are not blank."""
        return self.ends > self.starts

    def mapped(self, function: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
        """`function` of each cell's label."""
        return np.fromiter(map(_of_label(function), self), dtype, len(self))

    def numbers(self, parse: Callable[[str], float] = number, blank: float = np.nan) -> Floats:
        """Each cell's value. `parse` is given the labels that are not plain numbers."""
        parsed = _of_label(parse)

        def value(spelled: bytes) -> float:
            try:
                return float(spelled.translate(_FOR_FLOAT))
            except ValueError:
                return float(parsed(spelled))

        values = np.full(len(self), blank, float)
        values[self.filled] = np.fromiter(map(value, self[self.filled]), float)
        return values


def _of_label(function: Callable[[str], Any]) -> Callable[[bytes], Any]:
    """`function` for cells as they are spelled, called once for a spelling that recurs."""
    return lru_cache(2**18)(lambda spelled: function(cell_label(spelled.decode())))


@dataclass(frozen=True)
class Row:
    """One row, without the blank cells at its end. `spelled` keeps the quotes; `cells` does not."""

    spans: Cells

    @cached_property
    def spelled(self) -> tuple[str, ...]:
        return tuple(cell.decode() for cell in self.spans)

    @cached_property
    def cells(self) -> tuple[str, ...]:
        return tuple(map(cell_label, self.spelled))

    def cell(self, column: int) -> str:
        return cell_label(b"".join(self.spans[column : column + 1]).decode())

    @property
    def width(self) -> int:
        return len(self.spans)

    @property
    def offset(self) -> int:
        return int(self.spans.starts[0])

    @property
    def line(self) -> int:
        return line_at(self.spans.data, self.offset)

    @property
    def line_start(self) -> int:
        return self.spans.data.rfind(b"\n", 0, self.offset) + 1

    @property
    def text(self) -> str:
        opening = self.spans.data[self.line_start : self.line_start + 400]
        return opening.partition(b"\n")[0].decode(errors="ignore").strip()

    def __str__(self) -> str:
        return f"line {self.line} ({shown(self.text, 30)})"


@dataclass(frozen=True)
class TextRows:
    """Some rows of a table. Row r has `widths[r]` of the file's `cells`, from `firsts[r]` on."""

    cells: Cells
    firsts: Ints
    widths: Ints

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, chosen: slice | Mask) -> TextRows:
        return TextRows(self.cells, self.firsts[chosen], self.widths[chosen])

    def __iter__(self) -> Iterator[Row]:
        return map(self.row, range(len(self)))

    def row(self, index: int | np.integer) -> Row:
        return Row(self.cells[self.firsts[index] : self.firsts[index] + self.widths[index]])

    def column(self, columns: ArrayLike) -> Cells:
        """Each row's cell in a column, or its cells in several. A short row gives blank ones."""
        wanted, widths = np.asarray(columns, self.widths.dtype), self.widths[:, None]
        found = self.cells[(self.firsts[:, None] + np.minimum(wanted, widths - 1)).ravel()]
        np.copyto(found.ends, found.starts, where=(wanted >= widths).ravel())
        return found

    def refuse(self, faulty: Mask, *complaint: object) -> None:
        """Complain of the first faulty row, if there is one."""
        if faulty.any():
            raise FbtoolError(f"{self.row(faulty.argmax())} ", *complaint)


def split(data: bytes, separator: Separator, start: int = 0) -> TextRows:
    """The rows from offset `start` on. Blank rows and comments are left out."""
    integer: type[np.integer] = np.int32 if len(data) < 2**31 else np.int64
    # These grow in place, whereas joining a list of arrays would need twice the memory.
    found = [bytearray() for _ in range(4)]
    cell_count = row_count = 0
    for origin, masked in masked_blocks(data, separator, start):
        starts, ends, firsts, widths = _cut(masked, separator)
        parts = starts + origin, ends + origin, firsts + cell_count, widths
        for whole, part in zip(found, parts, strict=True):
            whole.extend(part.astype(integer).data)
        cell_count, row_count = cell_count + len(starts), row_count + len(firsts)
        require_at_most(row_count, MAX_EDGES + MAX_NODES, "rows")
    starts, ends, firsts, widths = (np.frombuffer(whole, integer) for whole in found)
    return TextRows(Cells(data, starts, ends), firsts, widths)


def masked_blocks(data: bytes, separator: Separator, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, each between two newlines, and their offsets.

    A comment is overwritten with newlines, and a quoted cell with quotes.
    """
    edge = rb"[ \t\n,;|" + re.escape(separator.beside_quotes) + b"]"
    # The leading character class lets the search skip ordinary text quickly.
    hidden = re.compile(
        rb'([\n"#{](?:'
        rb"(?<=\n)[ \t]*+(?!" + SPREADSHEET_ERROR.encode() + rb")[#%].*"  # a comment line
        rb"|(?<=[ \t]#)(?![^ \t\n]).*"  # a comment after the cells
        rb"|(?<=[ \t,;]\{)['\"].*"  # networkx's dictionary of attributes
        rb"|(?<=" + edge + rb'")(?:(?:[^"]++|"")*+"(?=' + edge + rb"))?))"  # a quoted cell
    )
    size = BLOCK_BYTES
    while start < len(data):
        end = data.find(b"\n", start + size)
        end = len(data) if end < 0 else end
        require_at_most(end - data.rfind(b"\n", 0, end) - 1, MAX_LINE_LENGTH, "bytes in one line")
        block = b"\n" + data[start:end] + b"\n"
        pieces = hidden.split(block) if any(mark in block for mark in b'"#%{') else [block]
        if b'"' not in (found := pieces[1::2]):
            pieces[1::2] = [(b"\n" if piece[0] in b"\n#" else b'"') * len(piece) for piece in found]
            yield start - 1, b"".join(pieces)
            start, size = end + 1, BLOCK_BYTES
        elif end < len(data) and size < MAX_LINE_LENGTH:
            size *= 4  # A quoted cell may run on past the block's last line.
        else:
            unclosed = start - 1 + sum(map(len, pieces[: 2 * found.index(b'"') + 1]))
            raise FbtoolError(
                f"line {line_at(data, unclosed)} opens a quote that does not close at the end of "
                'a cell; inside quotes, write " twice'
            )


def _cut(masked: bytes, separator: Separator) -> tuple[Ints, Ints, Ints, Ints]:
    """The start and the end of each cell, and the first cell and the width of each row."""
    if separator.pattern:
        masked = re.sub(separator.pattern, lambda found: _CUT.ljust(len(found[0])), masked)
    text = np.frombuffer(masked, np.uint8)
    is_space = (text == _SPACE) | (text == _TAB)
    is_cut = (text == _NEWLINE) | (text == ord(separator.byte)) | (is_space & separator.runs)
    cuts = np.flatnonzero(is_cut)
    starts, ends, lines = cuts[:-1] + 1, cuts[1:], np.cumsum(text[cuts[:-1]] == _NEWLINE)
    if (padding := is_space & ~is_cut).any():  # Move each end past the spaces around the cell.
        solid = np.flatnonzero(~padding)
        cuts = np.flatnonzero(is_cut[solid])
        starts = solid[cuts[:-1] + 1]
        ends = np.maximum(solid[cuts[1:] - 1] + 1, starts)
    if separator.runs:
        starts, ends, lines = starts[ends > starts], ends[ends > starts], lines[ends > starts]
    else:
        only_quotes = (ends - starts == 2) & (text[starts] == _QUOTE) & (text[ends - 1] == _QUOTE)
        ends[only_quotes] = starts[only_quotes]
    firsts = np.flatnonzero(np.diff(lines, prepend=0))
    # A row ends with its last cell that is not blank.
    widths = np.maximum.reduceat((ends > starts) * np.arange(1, len(ends) + 1), firsts) - firsts
    return starts, ends, firsts[widths > 0], widths[widths > 0]


def counts_up(rows: list[Row]) -> bool:
    """Whether the first cells number the rows, from 0 or from 1."""
    firsts = [number(row.cell(0)) for row in rows]
    return any(firsts == list(range(base, base + len(rows))) for base in (0, 1))
