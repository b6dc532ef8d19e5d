"""Output files that are either complete or untouched."""

import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fbtool.errors import FbtoolError
from fbtool.text import printable

_RETRY_SECONDS = (0.01, 0.05, 0.2, 0.5)


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` if the block succeeds, and vanishes if it does not."""
    target = Path(path)
    try:
        if (descriptor := _descriptor(target)) is not None:
            with os.fdopen(os.dup(descriptor), "wb") as stream:
                yield stream
        elif target.exists() and not target.is_file():
            with target.open("wb") as device:
                yield device
        else:
            with _replacing(Path(os.path.realpath(target))) as file:
                yield file
    except BrokenPipeError:
        raise  # The reader has left, which is no fault: the command line ends quietly.
    except OSError as error:
        raise cannot_write(path, error) from None


def cannot_write(path: str | os.PathLike[str], error: OSError) -> FbtoolError:
    return FbtoolError(f"cannot write {printable(str(path))}: {error.strerror or error}")


def _descriptor(path: Path) -> int | None:
    """The open file that a name like /dev/stdout stands for. It may be one that is appended to."""
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", str(path))
    return int(numbered[1]) if numbered else {"/dev/stdout": 1, "/dev/stderr": 2}.get(str(path))


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                # Renaming would get past a file's write protection; opening it does not.
                target.open("ab").close()
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        _move_over(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _move_over(draft: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either file open, so try again."""
    for seconds in _RETRY_SECONDS:
        try:
            draft.replace(target)
            return
        except PermissionError:
            time.sleep(seconds)
    draft.replace(target)
