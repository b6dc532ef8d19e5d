"""Machine code on disk. An entry that is damaged counts as missing, and is written anew."""

import contextlib
import gzip
import os
import stat
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path


def folder() -> Path:
    import platformdirs

    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "fbtool") if chosen else platformdirs.user_cache_path("fbtool") / "kernels"


def read(name: str) -> bytes | None:
    try:
        with (folder() / f"{name}.gz").open("rb") as entry:
            if not _is_trusted(os.fstat(entry.fileno())):
                return None
            return gzip.decompress(entry.read()) or None  # gzip has a checksum.
    except (OSError, EOFError, zlib.error):
        return None


def _is_trusted(entry: os.stat_result) -> bool:
    """An entry is unpickled and run, and its folder may be a shared one such as /tmp."""
    if not hasattr(os, "geteuid"):
        return True
    return entry.st_uid in (os.geteuid(), 0) and not entry.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def write(name: str, code: bytes) -> None:
    """Store the code if that is possible. If not, the next process compiles it again."""
    with contextlib.suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder()) as private:
            draft = Path(private, name)
            draft.write_bytes(gzip.compress(code, compresslevel=1))
            draft.chmod(0o644)
            draft.replace(folder() / f"{name}.gz")


@contextlib.contextmanager
def claim(name: str) -> Iterator[None]:
    """Wait while another process compiles the same thing. Without `flock`, both compile it."""
    with contextlib.ExitStack() as held:
        # A lock made of a file's mere existence would outlast a killed process, so none is used.
        with contextlib.suppress(ImportError, OSError):
            import fcntl

            folder().mkdir(parents=True, exist_ok=True)
            fcntl.flock(held.enter_context((folder() / f"{name}.lock").open("a")), fcntl.LOCK_EX)
        yield
