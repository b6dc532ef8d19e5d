"""Standard output and error that no reader can break, by leaving or by lacking a character."""

import codecs
import errno
import io
import sys
from typing import Any

from fbtool.text import ASCII_STAND_INS

_READER_GONE = (errno.EPIPE, errno.EIO, errno.EINVAL)
"""A pipe was closed, or a terminal hung up. Windows reports a closed pipe as EINVAL."""


class _Outlet(io.FileIO):
    """Drops what nobody reads any more, so that the command still writes its files."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_GONE or self.seekable():
                raise
            return len(data)


def _spell(error: UnicodeError) -> tuple[str, int]:
    """Stand-ins for the characters that the terminal's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(ASCII_STAND_INS.get(char, ascii(char)[1:-1]) for char in missing), error.end


def harden_streams() -> None:
    codecs.register_error("fbtool.spell", _spell)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if not isinstance(stream, io.TextIOWrapper):
            continue
        stream.reconfigure(errors="fbtool.spell")
        if isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO):
            outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            setattr(
                sys, name, io.TextIOWrapper(outlet, stream.encoding, stream.errors, None, by_line)
            )
