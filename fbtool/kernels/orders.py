"""Hands variants to processes that compile them, so this one keeps its GIL and its Ctrl-C.

Urgent orders get a process each, up to one a free core. The others share one of low priority.
"""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from enum import Enum, auto

from fbtool.kernels.variants import Variant, name_of

COMPILING_NOTICE = "Compiling for this machine: once for each part, and outside the time limit."
BACKGROUND_NOTICE = "Compiling goes on in the background for some seconds, to speed up later runs."
FINISH = "finish"

Order = Future[bytes | None]
"""Gives the machine code, or None if no other process could or would make it."""

_CORES = min(os.cpu_count() or 1, 4)


class Haste(Enum):
    """What the process that places an order does meanwhile."""

    SPARE = auto()
    """It can do without the code."""
    BUSY = auto()
    """It needs the code soon, and one core for itself."""
    WAITING = auto()


_lock = threading.RLock()
_workers: list["_Worker"] = []
_placed: dict[tuple[Variant, bool], Order] = {}


class _Worker:
    def __init__(self, announce: Callable[[str], None], *, urgent: bool) -> None:
        self.announce, self.urgent = announce, urgent
        self.orders: dict[str, Order] = {}
        search_path = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "fbtool.kernels.worker", "urgent" if urgent else "spare"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": search_path, "OPENBLAS_NUM_THREADS": "1"},
        )
        try:
            threading.Thread(target=self._collect, daemon=True, name="fbtool-compiler").start()
        except RuntimeError:
            self.stop()
            raise

    def send(self, message: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # `_collect` sees that it has ended.
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _collect(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), self._process:
            while True:
                name, code = pickle.load(self._process.stdout)
                with _lock:
                    self.orders.pop(name).set_result(code)
        with _lock:
            _workers.remove(self)
            for order in self.orders.values():
                order.set_result(None)


def place(variant: Variant, announce: Callable[[str], None], haste: Haste) -> Order:
    """Have another process compile the variant, unless that has been asked already."""
    urgent = haste != Haste.SPARE
    with _lock:
        if earlier := _placed.get((variant, True)) or _placed.get((variant, urgent)):
            return earlier
        order = _placed[variant, urgent] = Order()
        try:
            pickled = pickle.dumps(variant)
            worker = _least_busy(announce, haste)
        except (OSError, RuntimeError, AttributeError, pickle.PicklingError):
            order.set_result(None)  # No process or thread is allowed, or the kernel is local.
        else:
            worker.orders[name_of(variant)] = order
            worker.send((name_of(variant), pickled))
    if urgent:
        announce(COMPILING_NOTICE)
    return order


def finish_compiling() -> None:
    """Wait for all that is being compiled in the background, as before a measurement."""
    wait(_placed.copy().values())


def _least_busy(announce: Callable[[str], None], haste: Haste) -> _Worker:
    urgent = haste != Haste.SPARE
    most = {Haste.SPARE: 1, Haste.BUSY: max(_CORES - 1, 1), Haste.WAITING: _CORES}[haste]
    alike = [worker for worker in _workers if worker.urgent == urgent]
    if len(alike) < most and all(one.orders for one in alike):
        _workers.append(_Worker(announce, urgent=urgent))
        return _workers[-1]
    return min(alike, key=lambda worker: len(worker.orders))


@atexit.register
def _dismiss_workers() -> None:
    """After a signal this does not run, and the workers end when their input does."""
    interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    busy = [worker for worker in _workers.copy() if worker.orders and not interrupted]
    for worker in _workers.copy():
        if worker in busy:
            worker.send(FINISH)
        else:
            worker.stop()
    if busy:
        with contextlib.suppress(Exception):  # Whoever listened may be gone by now.
            busy[-1].announce(BACKGROUND_NOTICE)


def _forget() -> None:
    """A forked child gets no answers from its parent's workers."""
    _workers.clear()
    _placed.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
