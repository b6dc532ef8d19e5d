"""From a path or a stream to unpacked bytes, and from those to UTF-8 with plain line ends."""

import csv
import importlib
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeGuard

from fbtool.errors import FbtoolError
from fbtool.io.labels import plain_spacing
from fbtool.io.reading import Remarks, in_doubt
from fbtool.limits import MAX_EDGES, MAX_LINE_LENGTH, MAX_NODES, MAX_UNPACKED_BYTES, require_at_most
from fbtool.text import printable, shown

Source = str | os.PathLike[str] | BinaryIO

NPY_MAGIC = b"\x93NUMPY"
_MAX_LINES = MAX_EDGES + MAX_NODES
_PACKERS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d1AY&SY", "lzma": rb"\xfd7zXZ\x00"}
_BINARY_FORMATS = {
    "a spreadsheet or a zip archive": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "a PDF or Rich Text document": rb"%PDF-\d|\{\\rtf",
}
# What Excel, Notepad and PowerShell write. Among all code pages, a few short labels pass for Urdu.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def is_frame(source: object) -> TypeGuard[Any]:
    """Whether this is a pandas data frame. Every reader takes one, and reads the CSV of it."""
    return hasattr(source, "to_csv") and hasattr(source, "columns")


def name_of(source: Source) -> str:
    if is_frame(source):
        return "the data frame, as CSV"
    if source == "-":
        return "standard input"
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if not isinstance(path, str | os.PathLike):
        return "the input"
    return printable(Path(path).name or str(path))


@contextmanager
def blaming(source: Source) -> Iterator[None]:
    """Put the file's name in front of any complaint."""
    try:
        yield
    except FbtoolError as error:
        raise FbtoolError(f"{name_of(source)}: ", *error.args) from None
    except OSError as error:
        where = printable(str(error.filename or name_of(source)))
        cause = "it is a folder" if isinstance(error, IsADirectoryError) else error.strerror
        raise FbtoolError(f"cannot read {where}: {cause or error}") from None


def load(source: Source) -> bytes:
    """The bytes of a file, unpacked if they are gzip, bzip2 or xz."""
    if is_frame(source):
        return str(source.to_csv(quoting=csv.QUOTE_NONNUMERIC)).encode(errors="backslashreplace")
    if source == "-":
        if sys.stdin is None:
            raise FbtoolError("it is closed")
        data = _drain(sys.stdin.buffer)
    elif isinstance(source, str | os.PathLike):
        if "\0" in os.fspath(source):
            raise FbtoolError("a file's name cannot hold a NUL")
        with Path(source).open("rb") as file:
            require_at_most(size := os.fstat(file.fileno()).st_size, MAX_UNPACKED_BYTES, "bytes")
            data = file.read() if size else _drain(file)
    elif isinstance(source, io.TextIOBase):
        raise FbtoolError('open it in binary mode ("rb"), or give its path')
    else:
        data = _drain(source)
    for packer, magic in _PACKERS.items():
        if re.match(magic, data):
            data = _unpack(packer, data)
            break
    for name, magic in _BINARY_FORMATS.items():
        if re.match(magic, data):
            raise FbtoolError(f"this is {name}, which fbtool does not read; save the table as CSV")
    return data


def _drain(stream: BinaryIO, packed: bool = False) -> bytes:
    """Read to the end, but stop early on an endless stream or a compression bomb."""
    whole = io.BytesIO()
    unbroken, lines, needs_lines = 0, 0, True
    while piece := stream.read(2**20):
        if not whole.tell():
            needs_lines = not piece.lstrip(b"\xef\xbb\xbf \n").startswith((NPY_MAGIC, b"<", b"{"))
        whole.write(piece)
        unbroken = 0 if b"\n" in piece or b"\r" in piece else unbroken + len(piece)
        lines += piece.count(b"\n") if packed else 0
        require_at_most(unbroken * needs_lines, MAX_LINE_LENGTH, "bytes in one line")
        require_at_most(whole.tell(), MAX_UNPACKED_BYTES, "bytes")
        require_at_most(lines, _MAX_LINES, "lines")
        if len(piece) < 2**20 and stream.isatty():
            break  # A terminal would wait for a second Ctrl-D.
    return whole.getvalue()


def _unpack(packer: str, data: bytes) -> bytes:
    try:
        with importlib.import_module(packer).open(io.BytesIO(data)) as stream:
            return _drain(stream, packed=True)
    except FbtoolError:
        raise
    except EOFError:
        raise FbtoolError(f"the {packer} data ends early, so the file is cut short") from None
    except Exception as error:  # Each packer has errors of its own.
        raise FbtoolError(f"the {packer} data is damaged ({error})") from None


def as_utf8(data: bytes, encoding: str | None, remarks: Remarks) -> bytes:
    """The text in UTF-8, with its line ends and spaces made plain."""
    from charset_normalizer import from_bytes

    if encoding:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            fault = f"line {line_at(data, error.start)} is not {encoding};"
            raise in_doubt(fault, encoding=None) from None
        except (LookupError, ValueError):
            raise FbtoolError(f"{shown(encoding)} is not a text encoding") from None
    else:
        # Labels are not prose, so no sample is scored: UTF-8 wins whenever it is valid.
        match = from_bytes(data, 1, 0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise in_doubt("this is not text in UTF-8, UTF-16 or Windows-1252;", encoding=None)
        if match.encoding == "cp1252":
            remarks.notes.append("Read as Windows-1252; if labels look wrong, give its encoding.")
        text = str(match)
    if (plain := plain_spacing(text)) is not text or encoding or not data.isascii():
        data = plain.encode(errors="backslashreplace")
    if b"\0" in data:
        fault = f"line {line_at(data, data.index(0))} holds a NUL, as no text does; for UTF-16,"
        raise in_doubt(fault, encoding="utf-16-le")
    return data.removesuffix(b"\x1a")  # The end-of-file mark that `copy` leaves on Windows.


def line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, max(offset, 0)) + 1
