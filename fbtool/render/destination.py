"""Output paths, which are refused before the work that would fill them."""

import os
from collections.abc import Sequence
from pathlib import Path

from fbtool.errors import FbtoolError
from fbtool.io import atomic_write

Destination = str | os.PathLike[str]

DOCUMENT_SUFFIXES = (".html", ".tex", ".md")
COMPARISON_SUFFIXES = (".csv", ".json", *DOCUMENT_SUFFIXES)
FIGURE_SUFFIXES = (".pdf", ".svg", ".png")


def require_writable(path: Destination) -> None:
    target = Path(path)
    if target.is_dir() or str(path).endswith(("/", os.sep)):
        cause = "it names a folder"
    elif not target.parent.is_dir():
        cause = f"there is no folder {target.parent}"
    elif not all(os.access(place, os.W_OK) for place in _touched(target)):
        cause = "permission denied"
    else:
        return
    raise FbtoolError(f"cannot write {path}: {cause}")


def _touched(target: Path) -> list[Path]:
    """A device is written in place. A file is replaced, which also changes its folder."""
    if not target.exists():
        return [target.parent]
    return [target, target.resolve().parent] if target.is_file() else [target]


def output_suffix(path: Destination, suffixes: Sequence[str], what: str) -> str:
    """The suffix of a writable path, in lower case, which must be one that `what` can have."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        choices = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise FbtoolError(f"cannot write {path}: the name of {what} ends in {choices}")
    require_writable(path)
    return suffix


def write_bytes(content: bytes, path: Destination) -> None:
    with atomic_write(path) as file:
        file.write(content)
