"""Has child processes compile, so that this process keeps its GIL and its Ctrl-C."""

import atexit
import contextlib
import gc
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING

from fbtool.concurrency import usable_cores
from fbtool.kernels import cache
from fbtool.kernels.variants import KernelVariant, name_of

if TYPE_CHECKING:
    from fbtool.processes import Child

COMPILING_NOTICE = "Compiling to machine code, which takes some seconds. Later runs will reuse it."
BACKGROUND_NOTICE = "Compiling goes on in the background for some seconds, to speed up later runs."

Order = Future[bytes | None]
"""Gives the machine code, or None if no other process could make it."""

_MOST_CHILDREN = 4
_IDLE_SECONDS = 10
_CHILD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "NUMBA_OPT": "1"}
"""numba optimises a kernel again for each of its callers. At level 1 that takes a third less
time than at numba's usual level 3, and the machine code is about as fast."""

_lock = threading.RLock()
_placed: dict[KernelVariant, Order] = {}
_children: dict["Child", set[KernelVariant]] = {}

under_way: dict[KernelVariant, Callable[[str], None]] = {}
"""What is being compiled, and how to tell the user who needs it. Reading this takes no lock."""


def place(variant: KernelVariant, announce: Callable[[str], None]) -> Order:
    """Have another process compile the variant, unless that has been asked already."""
    from fbtool.processes import CannotSendError

    def deliver(reply: Order) -> None:
        with _lock:
            _children[child].remove(variant)
            del under_way[variant]
            order.set_result(None if reply.exception() else reply.result())
        timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [child])
        timer.daemon, timer.name = True, "child-process"
        with contextlib.suppress(RuntimeError):  # No thread is allowed; the child ends at exit.
            timer.start()

    with _lock:
        if variant not in _placed:
            order = _placed[variant] = Order()
            try:
                child = _least_busy_child()
                reply = child.submit(_compile, variant, name_of(variant))
            except (OSError, RuntimeError, CannotSendError):
                order.set_result(None)
            else:
                _children[child].add(variant)
                under_way[variant] = announce
                reply.add_done_callback(deliver)
        return _placed[variant]


def finish_compiling() -> None:
    """Wait for all that is being compiled in the background, as before a measurement."""
    wait(_placed.copy().values())


def _compile(variant: KernelVariant, name: str) -> bytes | None:
    """Runs in a child, which takes one order at a time."""
    gc.set_threshold(1_000_000)  # Collecting garbage would take a tenth of the compiler's time.
    with _lock, cache.claim(name):
        from fbtool.kernels import compiler

        if name_of(variant) != name:
            return None  # The source on disk is no longer what the parent runs.
        return cache.read(name) or compiler.build(variant, None)[1]


def _least_busy_child() -> "Child":
    from fbtool.processes import Child

    loads = {child: len(orders) for child, orders in _children.items() if not child.ended}
    if all(loads.values()) and len(loads) < min(usable_cores(), _MOST_CHILDREN):
        child = Child(quiet=True, environment=_CHILD_ENVIRONMENT)
        _children[child], loads[child] = set(), 0
    return min(loads, key=loads.__getitem__)


def _close_if_idle(child: "Child") -> None:
    with _lock:
        if _children.get(child) == set():
            del _children[child]
            child.close()


@atexit.register
def _dismiss_children() -> None:
    """Let busy children finish, for the cache's sake, unless the user has interrupted."""
    interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    listeners = [] if interrupted else list(under_way.values())
    for child, orders in _children.copy().items():
        if orders and not interrupted:
            child.detach()
        else:
            child.close()
    if listeners:
        with contextlib.suppress(Exception):  # Whoever listened may be gone by now.
            listeners[-1](BACKGROUND_NOTICE)


def _forget() -> None:
    """A forked process gets no answers from its parent's children."""
    _children.clear()
    _placed.clear()
    under_way.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
