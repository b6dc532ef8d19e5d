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
from fbtool.kernels.binding import store, stored_at
from fbtool.kernels.borrowing import borrowed
from fbtool.kernels.marks import BASE_OPTIONS, OPTIONS, SETUPS, Kernel
from fbtool.kernels.variants import ArgumentType, BoundCode, KernelVariant, name_of

_lock = threading.Lock()
_registered: set[Kernel] = set()
_argument_types: Any = None
"""Of the variant being compiled. In a closure, they would become part of the key under which numba
saves the code. That key would differ from one process to the next, and each would compile again."""


def build(variant: KernelVariant, code: bytes | None) -> tuple[Kernel, bytes | None]:
    """Load `code`, or compile the variant and store it if `code` is missing or of no use.

    Returns a function that takes the arguments as one tuple, and the code if it can be had. The
    function does not check their types. For a bound variant, it returns a `BoundCode`.
    """
    with _lock:
        _register_kernels()
        for known in (code, None) if code else (None,):
            # A damaged entry can raise anything. A fault in the kernel is raised again below.
            with contextlib.suppress(Exception), tempfile.TemporaryDirectory() as private:
                with _caching_in(private):
                    folder = Path(numba.njit(cache=True)(build).stats.cache_path)
                    files = pickle.loads(known) if known else {}
                    for name, content in files.items():
                        (folder / name).write_bytes(content)
                    function = _compile(variant, caches=True)
                written = {file.name: file.read_bytes() for file in folder.iterdir()}
                if written != files:
                    code = pickle.dumps(written)
                    cache.write(name_of(variant), code)
                return function, code
        return _compile(variant, caches=False), None


def _register_kernels() -> None:
    for kernel in OPTIONS.copy().keys() - _registered:
        _registered.add(kernel)
        register_jitable(**OPTIONS[kernel])(kernel)
    while SETUPS:
        SETUPS.pop(0)()


@contextlib.contextmanager
def _caching_in(folder: str) -> Iterator[None]:
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        yield
    finally:
        numba.config.CACHE_DIR = usual


def _compile(variant: KernelVariant, caches: bool) -> Kernel:
    global _argument_types
    kernel, _argument_types = variant.kernel, _numba_type((tuple, *variant.types))
    jit = numba.njit(nogil=True, cache=caches, **BASE_OPTIONS)

    def call(arguments: Any) -> Any:
        return kernel(*borrowed(arguments))

    def write(arguments: Any, address: int, room: int) -> int:
        return store(arguments, address, room)

    def call_at(address: int) -> bool:
        kernel(*stored_at(address, _argument_types))
        return True

    for entry in (call, write, call_at):  # The names of machine code must differ in a process.
        entry.__qualname__ = f"{name_of(variant)}-{entry.__name__}"
    if not variant.is_bound:
        return jit(call).compile((_argument_types,))
    c_function = numba.cfunc("boolean(intp)", cache=caches, error_model="numpy")(call_at)
    compiled_write = jit(write).compile((_argument_types, types.intp, types.intp))
    size = 0

    def bind(arguments: tuple[Any, ...]) -> BoundCode:
        nonlocal size
        size = size or compiled_write(arguments, 0, 0)
        memory = np.empty(size, dtype=np.uint8)
        compiled_write(arguments, memory.ctypes.data, size)
        return BoundCode(c_function.address, memory.ctypes.data, (c_function, memory, arguments))

    return bind


def _numba_type(kind: ArgumentType) -> Any:
    cls, *details = kind
    if cls is np.ndarray:
        dtype, ndim, is_contiguous, is_writable = details
        layout = "C" if is_contiguous else "A"
        return types.Array(numba.from_dtype(dtype), ndim, layout, readonly=not is_writable)
    if issubclass(cls, tuple):
        return types.BaseTuple.from_types(list(map(_numba_type, details)), cls)
    return numba.typeof(np.random.default_rng(0) if cls is np.random.Generator else cls())
