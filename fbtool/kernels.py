"""Hot loops written once: plain Python for small inputs, compiled by numba for large ones.

Calling a `@kernel` function runs it as it stands, and never imports numba. `compiled(function)`
is the same source as machine code, cached on disk, running without the GIL.
"""

from __future__ import annotations

import contextlib
import functools
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from fbtool.budget import Budget

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING_NOTICE = "Compiling for this machine: once for each part, and outside the time limit."

_options: dict[Callable[..., Any], dict[str, Any]] = {}
_pending_setups: list[Callable[[], Any]] = []
_dispatchers: dict[Callable[..., Any], Any] = {}
_lock = threading.RLock()


def on_numba_load(setup: Function) -> Function:
    """Run `setup` before the next compilation: the place for intrinsics and overloads."""
    _pending_setups.append(setup)
    return setup


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """`kernel` with numba options, such as `forceinline=True` or `_nrt=False`."""

    def mark(function: Function) -> Function:
        _options[function] = options

        @on_numba_load
        def register() -> None:
            from numba.extending import register_jitable

            register_jitable(nogil=True, **options)(function)

        return function

    return mark


def kernel(function: Function) -> Function:
    """Mark a function as one that `compiled` accepts and that other kernels may call."""
    return kernel_with()(function)


def is_loaded(function: Callable[..., Any]) -> bool:
    """Whether this process already holds machine code for the kernel, so using it costs no wait."""
    return function in _dispatchers and bool(_dispatchers[function].overloads)


def compiled(function: Function, budget: Budget | None = None) -> Function:
    """The kernel as machine code.

    Loading or compiling it pauses `budget`, and compiling is announced there.
    """

    def call(*arguments: Any) -> Any:
        if is_loaded(function):
            # No code for these argument types yet; the second, if another thread was compiling.
            with contextlib.suppress(TypeError, RuntimeError):
                return _dispatchers[function](*arguments)
        _load(function, arguments, budget or Budget())
        return _dispatchers[function](*arguments)

    return cast(Function, call)


def _load(function: Callable[..., Any], arguments: tuple[Any, ...], budget: Budget) -> None:
    with budget.paused(), _lock:
        import numba
        from numba.core import event

        class Announcer(event.Listener):
            announced = False

            def on_start(self, _: Any) -> None:
                if not self.announced:
                    self.announced = True
                    budget.announce(COMPILING_NOTICE)

            def on_end(self, _: Any) -> None:
                """Nothing to say."""

        while _pending_setups:
            _pending_setups.pop(0)()
        if function not in _dispatchers:
            _dispatchers[function] = _dispatcher(function)
        dispatcher = _dispatchers[function]
        dispatcher.disable_compile(False)
        with event.install_listener("numba:compile", Announcer()):
            dispatcher.compile(tuple(map(numba.typeof, arguments)))
        dispatcher.disable_compile()


def _dispatcher(function: Callable[..., Any]) -> Any:
    import numba
    import platformdirs

    options = {"nogil": True, **_options[function]}
    source = Path(function.__code__.co_filename)
    package = function.__module__.rpartition(".")[0]
    users_folder = numba.config.CACHE_DIR
    root = Path(users_folder) if users_folder else platformdirs.user_cache_path("fbtool")
    # numba notices edits to the kernel's own file only, so the folder's name covers its callees.
    numba.config.CACHE_DIR = str(
        root / f"{package}-{_source_digest(source.parent, package.count('.'))}"
    )
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable: compile in every process.
        return numba.njit(**options)(function)
    finally:
        numba.config.CACHE_DIR = users_folder


@functools.cache
def _source_digest(folder: Path, depth: int) -> str:
    """A checksum of a package's source, and of the kernels in the packages that hold it."""
    sources = [file.read_bytes() for file in sorted(folder.rglob("*.py"))]
    for parent in folder.parents[:depth]:
        texts = (file.read_bytes() for file in sorted(parent.glob("*.py")))
        sources += [text for text in texts if b"@kernel" in text]
    return f"{zlib.crc32(b''.join(sources)):08x}"
