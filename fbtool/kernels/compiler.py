"""From a variant of a kernel to machine code, through numba's public interface alone.

Code is saved and loaded by numba's `cache=True`, pointed at a temporary folder. Its files are
packed into one string of bytes, which a child process can send and `cache` can check and keep.
"""

import contextlib
import pickle
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from fbtool.kernels import cache
from fbtool.kernels.borrowing import borrowed
from fbtool.kernels.marks import BASE_OPTIONS, OPTIONS, SETUPS, Kernel
from fbtool.kernels.variants import ArgumentType, KernelVariant, name_of

_lock = threading.Lock()
_registered: set[Kernel] = set()


def build(variant: KernelVariant, code: bytes | None) -> tuple[Kernel, bytes | None]:
    """Load `code`, or compile the variant and store it if `code` is missing or of no use.

    Returns a function that takes the arguments as one tuple, and the code if it can be had.
    The function does not check their types.
    """
    signature = (_numba_type((tuple, *variant.types)),)
    with _lock:
        _register_kernels()
        for known in (code, None) if code else (None,):
            # A damaged entry can raise anything. A fault in the kernel is raised again below.
            with contextlib.suppress(Exception), tempfile.TemporaryDirectory() as private:
                dispatcher = _dispatcher(variant, private)
                folder = Path(dispatcher.stats.cache_path)
                for name, content in pickle.loads(known).items() if known else ():
                    (folder / name).write_bytes(content)
                function = dispatcher.compile(signature)
                if dispatcher.stats.cache_misses:
                    code = pickle.dumps({file.name: file.read_bytes() for file in folder.iterdir()})
                    cache.write(name_of(variant), code)
                return function, code
        return _dispatcher(variant, None).compile(signature), None


def _register_kernels() -> None:
    for kernel in OPTIONS.copy().keys() - _registered:
        _registered.add(kernel)
        register_jitable(**OPTIONS[kernel])(kernel)
    while SETUPS:
        SETUPS.pop(0)()


def _dispatcher(variant: KernelVariant, cache_folder: str | None) -> Any:
    kernel = variant.kernel

    def once(arguments: Any) -> Any:
        return kernel(*borrowed(arguments))

    def repeatedly(arguments: Any) -> Iterator[Any]:
        own = borrowed(arguments)
        while True:
            yield kernel(*own)

    entry = repeatedly if variant.repeats else once
    entry.__qualname__ = name_of(variant)  # The names of machine code must differ in a process.
    jit = numba.njit(nogil=not variant.repeats, cache=bool(cache_folder), **BASE_OPTIONS)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, cache_folder
    try:
        return jit(entry)
    finally:
        numba.config.CACHE_DIR = usual


def _numba_type(kind: ArgumentType) -> Any:
    cls, *details = kind
    if cls is np.ndarray:
        dtype, ndim, is_contiguous, is_writable = details
        layout = "C" if is_contiguous else "A"
        return types.Array(numba.from_dtype(dtype), ndim, layout, readonly=not is_writable)
    if issubclass(cls, tuple):
        return types.BaseTuple.from_types(list(map(_numba_type, details)), cls)
    return numba.typeof(np.random.default_rng(0) if cls is np.random.Generator else cls())
