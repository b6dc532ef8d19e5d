"""Write a log of decisions: a CSV file with a row for each loss that was seen.

The header identifies the format. `log_reader` reads it, and docs/evaluate.md describes it.
"""

import math
import os
import re
import weakref
from collections.abc import Iterable
from io import BytesIO, FileIO
from pathlib import Path

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.atomic import cannot_write
from fbtool.io.labels import quoted
from fbtool.io.log_reader import HEADERS, logged_labels, read_log
from fbtool.io.source import blaming

# A spreadsheet or pandas keeps a short whole number or an ordinary word as it is. It would turn
# anything else into a formula, another number, a date, a truth value or a missing value.
_KEPT_AS_TEXT = re.compile(
    r"0|[1-9][0-9]{0,10}|(?!(?:true|false|n/?a|nan|null|none|inf|infinity)$)"
    r"(?!(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d)[^\W\d].*",
    re.IGNORECASE,
)
_CHECKED_BYTES = 2**20


class LogWriter:
    """Appends decisions to a log, which it starts if there is none.

    Each decision is one unbuffered write, so a crash can cut only the end of the file. The
    unfinished line is removed when the log is next opened for writing. The file is closed by
    `close`, or when the writer is garbage-collected.

    Attributes:
        last_decision: The largest id that the file held when it was opened, or None.
    """

    def __init__(self, path: str | os.PathLike[str], graph: FeedbackGraph, rewards: bool) -> None:
        self.path = Path(path)
        self._cells = [_cell(label) for label in logged_labels(graph)]
        header = HEADERS[bool(rewards)]
        self.last_decision, whole_bytes = _survey(self.path, header, graph)
        try:
            self._file = FileIO(self.path, "a")
            self.close = weakref.finalize(self, self._file.close)
            if self.path.stat().st_size > whole_bytes:
                self._file.truncate(whole_bytes)
        except OSError as error:
            raise cannot_write(self.path, error) from None
        if not whole_bytes:
            self._write(header + b"\n")

    def append(
        self,
        decision: int,
        action: int,
        nodes: Iterable[int],
        values: Iterable[float],
        chances: Iterable[float],
    ) -> None:
        """Record the nodes that a decision saw, their values, and their chances to be seen.

        A value of NaN means that the node was not seen, and gets no row.
        """
        cells = self._cells
        start = f"{decision},{cells[action]},"
        rows = [
            f"{start}{cells[node]},{float(value)!r},{float(chance)!r}\n"
            for node, value, chance in zip(nodes, values, chances, strict=True)
            if not math.isnan(value)
        ]
        self._write(("".join(rows) or f"{start},,\n").encode())

    def drop(self, decision: int, action: int) -> None:
        """Record a decision whose feedback never came, as a row with a node and no value."""
        self._write(f"{decision},{self._cells[action]},{self._cells[action]},,\n".encode())

    def _write(self, data: bytes) -> None:
        written = 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError as error:
            if written:  # The disk is full. Later rows must not continue an unfinished line.
                self._file.truncate(self._file.tell() - written)
            raise cannot_write(self.path, error) from None


def _cell(label: str) -> str:
    if not _KEPT_AS_TEXT.fullmatch(label):
        return quoted("\t" + label)  # The tab marks it as text, and the reader trims it.
    return label if re.fullmatch(r"[\w.-]+", label) else quoted(label)


def _survey(path: Path, header: bytes, graph: FeedbackGraph) -> tuple[int | None, int]:
    """The largest id in an existing log, and how many of its bytes are whole lines."""
    with blaming(path):
        if not path.is_file():
            return None, 0
        with path.open("rb") as file:
            opening = file.read(_CHECKED_BYTES)
            if header.startswith(opening):
                return None, 0
            if not re.match(header + rb"\r?\n", opening):
                raise FbtoolError(
                    f"it exists and does not start with {header.decode()}, so decisions cannot "
                    "be added to it; name another file"
                )
            whole_bytes, last = file.seek(0), None
            for line in file:
                if line.endswith(b"\n"):
                    whole_bytes += len(line)
                    if (decision := line.partition(b",")[0]).isdigit():
                        last = max(int(decision), last or 0)
    # Its first rows are enough to show that a log belongs to another graph.
    sample = BytesIO(opening)
    sample.name = path
    read_log(sample, graph)
    return last, whole_bytes
