"""Cut text into rows and cells. Every table goes through here.

A cell is kept as its place in the file's bytes, because a string for each cell of a large file
would take gigabytes. Separators are looked for in a masked copy of the text, which has the same
length, and in which comments and the contents of quotes are overwritten.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fbtool.errors import FbtoolError
from fbtool.io.labels import cell_label, number
from fbtool.io.source import line_at
from fbtool.limits import MAX_EDGES, MAX_LINE_LENGTH, MAX_NODES, require_at_most
from fbtool.sparse import Floats, Ints, Mask, number_by_first_appearance
from fbtool.text import shown

BLOCK_BYTES = 2**19  # Text is cut a block at a time, so that the working arrays stay small.
# Such a cell at the start of a line must not hide the row as a comment.
SPREADSHEET_ERROR = r"#(?:N/A|NV\b|NAME\?|[A-Z/0]{3,9}!)"
_BATCH_CELLS = 2**16
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)  # Any large odd number.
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
        """`function` of each cell's label. It is called once for each spelling."""
        spellings, places = self.spellings()
        return np.fromiter(map(function, map(cell_label, spellings)), dtype)[places]

    def numbers(self, parse: Callable[[str], float] = number, blank: float = np.nan) -> Floats:
        """Each cell's value by `parse`, which must agree with `number` on plain numbers."""
        if (whole := self.whole_numbers()) is not None:
            return np.where(self.filled, whole, float(blank))
        values = np.full(len(self), blank, float)
        for places, spelled in self.batches():  # NumPy would drop a last NUL, but no file has one.
            plain = np.frombuffer(spelled.tobytes().translate(_FOR_FLOAT), spelled.dtype)
            try:
                with np.errstate(over="ignore"):
                    values[places] = plain.astype(float)
            except ValueError:
                values[places] = self[places].mapped(parse, float)
        return values

    def whole_numbers(self) -> Ints | None:
        """Each cell's value, if all are blank or up to 16 digits without a leading 0."""
        values = np.zeros(len(self), np.int64)
        for places, spelled in self.batches():
            digits, length = spelled[:, None].view(np.uint8) - ord("0"), spelled.itemsize
            if length > 16 or digits.max() > 9 or (length > 1 and not digits[:, 0].all()):
                return None
            values[places] = digits @ 10 ** np.arange(length)[::-1]
        return values

    def spellings(self) -> tuple[list[str], Ints]:
        """The distinct spellings, by first appearance, and each cell's place among them.

        A dict would do, but doubles the time to analyse ten million edges. So the cells of one
        length are hashed to slots, and one cell holds each slot for all that are spelled like it.
        Those that differ from it are hashed again.
        """
        # The first blank cell stands for all blank ones.
        found = np.full(len(self), self.filled.argmin() if len(self) else 0, np.int32)
        for strings, pending in self._by_length():
            powers = np.full(strings.itemsize, _HASH_BASE).cumprod()
            while count := len(pending):
                bits = (count // 4 + 1).bit_length()  # Labels recur, so few slots will do.
                holders = np.full(2**bits, -1, np.int32)
                for batch in np.array_split(pending, 1 + count // _BATCH_CELLS):
                    spelled = strings[self.starts[batch]]
                    hashes = np.einsum("ij,j", spelled[:, None].view(np.uint8), powers)
                    slots = (hashes >> 64 - bits).view(np.int64)
                    free = holders[slots] < 0
                    holders[slots[free]] = batch[free]
                    held = holders[slots]
                    found[batch] = np.where(spelled == strings[self.starts[held]], held, -1)
                pending = pending[found[pending] < 0]
        distinct, places = number_by_first_appearance(found)
        return [spelled.decode() for spelled in self[distinct]], places

    def batches(self) -> Iterator[tuple[Ints, NDArray[np.bytes_]]]:
        """The places and the bytes of the cells that are not blank, in batches of one length."""
        for strings, places in self._by_length():
            for batch in np.array_split(places, 1 + len(places) // _BATCH_CELLS):
                yield batch, strings[self.starts[batch]]

    def _by_length(self) -> Iterator[tuple[NDArray[np.bytes_], Ints]]:
        """For each length but 0: the string that long at every offset, and which cells have it."""
        lengths = self.ends - self.starts
        for length in filter(None, np.flatnonzero(np.bincount(lengths)).tolist()):
            strings = np.ndarray(len(self.data) - length + 1, f"S{length}", self.data, strides=1)
            yield strings, np.flatnonzero(lengths == length)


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
