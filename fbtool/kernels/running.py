"""Calls a kernel in the form that is at hand, and gets machine code for it when that will pay."""

import ctypes
import functools
import importlib
import math
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

from fbtool.budget import Budget
from fbtool.concurrency import result_of, shielded
from fbtool.kernels import cache, orders
from fbtool.kernels.marks import Function, Kernel
from fbtool.kernels.variants import BoundCode, KernelVariant, name_of, variant_for
from fbtool.kernels.views import viewed

_SECONDS_PER_WORK = 4e-7
"""Interpreted. A unit of work is about one visit to an edge or a word."""

_IMPORT_SECONDS = 0.2
"""A process interprets for about as long as importing numba takes, before it looks for code."""

_LEAST_CALL_SECONDS, _LOADING_SECONDS = 0.001, 0.04
"""A kernel gets no code until its calls add up to about the time that loading the code takes."""

_LONGEST_CALL_SECONDS = 1.0
"""A call that would take the interpreter longer waits for its code."""

_HoldingGil = ctypes.PYFUNCTYPE(ctypes.c_bool, ctypes.c_ssize_t)
"""Calls a C function without releasing the GIL, which would cost more than a short call."""


class _Process:
    """What this process has loaded, and what it has spent on interpreting."""

    def __init__(self) -> None:
        self.functions: dict[KernelVariant, Kernel] = {}
        self.announced: set[KernelVariant] = set()
        self.interpreted_seconds = 0.0
        self.expected_seconds: defaultdict[KernelVariant, float] = defaultdict(float)
        self.wants_code = False
        self.may_compile = os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0")
        self.lock = threading.Lock()


_process = _Process()


def is_loaded(kernel: Kernel) -> bool:
    """Whether this process already holds machine code for the kernel, so using it costs no wait."""
    return any(variant.kernel is kernel for variant in list(_process.functions))


def compiled(kernel: Function, budget: Budget | None = None) -> Function:
    """The kernel as machine code.

    Loading or compiling it pauses `budget`, and compiling is announced there. If it takes a random
    generator, call it off the main thread: numba crashes if Ctrl-C comes while it converts one.
    """
    return _caller(kernel, math.inf, budget or Budget())


def quickest(kernel: Function, work: int, budget: Budget) -> Function:
    """The kernel in the form that will be done sooner with about `work` visits to edges or words.

    Both forms take the same steps. While it is interpreted for want of code, `budget` is paused.
    """
    return _caller(kernel, work * _SECONDS_PER_WORK, budget)


def order_ahead(kernel: Kernel, budget: Budget, *arguments: Any) -> orders.Order | None:
    """Begin to compile what a call with such arguments will need. None if there is no need."""
    variant = variant_for(kernel, arguments)
    if variant in _process.functions or not _process.may_compile:
        return None
    return shielded(
        lambda: None if cache.read(name_of(variant)) else orders.place(variant, budget.announce)
    )


class BoundKernel:
    """A kernel with fixed arguments, for many short calls. Its results go into those arguments.

    It is interpreted at first, and changes to machine code once another process has compiled it.
    Any thread may call it, but only one at a time.
    """

    def __init__(self, kernel: Kernel, *arguments: Any) -> None:
        self._variant = variant_for(kernel, arguments, is_bound=True)
        self._arguments = arguments
        self._code: BoundCode | None = None
        self._call_code: Callable[[], bool] | None = None

    def __call__(self) -> None:
        if not self._call_code and (code := self.machine_code(Budget())):
            self._call_code = functools.partial(_HoldingGil(code.function), code.arguments)
        if not self._call_code:
            _interpret(self.interpreted, ())
        elif not self._call_code():
            raise RuntimeError("compiled code failed; numba has printed the error")

    @functools.cached_property
    def interpreted(self) -> Callable[[], None]:
        return functools.partial(self._variant.kernel, *viewed(self._arguments))

    def machine_code(self, budget: Budget, waits: bool = False) -> BoundCode | None:
        """The code that other kernels can call, if it is at hand or if this `waits` for it."""
        if not self._code and _has_code(self._variant, math.inf if waits else 0.0, budget):
            # On another thread, no signal's handler can raise while numba converts the arguments.
            self._code = shielded(lambda: _process.functions[self._variant](self._arguments))
        return self._code


def _caller(kernel: Function, seconds: float, budget: Budget) -> Function:
    """`seconds` is about what one call would take the interpreter."""

    def call(*arguments: Any) -> Any:
        variant = variant_for(kernel, arguments)
        if function := _process.functions.get(variant):
            return function(arguments)
        _process.expected_seconds[variant] += max(seconds, _LEAST_CALL_SECONDS)
        if _process.expected_seconds[variant] < _LOADING_SECONDS:
            return _interpret(kernel, viewed(arguments))
        if _has_code(variant, seconds, budget):
            return _process.functions[variant](arguments)
        if not _wants_code(seconds):
            return _interpret(kernel, viewed(arguments))
        with budget.paused():
            return _interpret(kernel, viewed(arguments))

    return cast(Function, call)


def _interpret(kernel: Kernel, views: tuple[Any, ...]) -> Any:
    began = time.thread_time()
    result = kernel(*views)
    _process.interpreted_seconds += time.thread_time() - began
    return result


def _wants_code(seconds: float) -> bool:
    if _process.interpreted_seconds + seconds > _IMPORT_SECONDS:
        _process.wants_code = _process.may_compile
    return _process.wants_code


def _has_code(variant: KernelVariant, seconds: float, budget: Budget) -> bool:
    """Whether the variant is loaded, after loading or ordering it if that will pay."""
    if variant not in _process.functions and _wants_code(seconds):
        waits = seconds > _LONGEST_CALL_SECONDS
        if waits or variant not in orders.under_way:
            with budget.paused():
                # Ctrl-C would leave numba half imported, or an order half placed, for good.
                shielded(lambda: _fetch(variant, waits, budget))
        elif _process.interpreted_seconds > _LONGEST_CALL_SECONDS:
            _announce_once(variant, budget)
    return variant in _process.functions


def _fetch(variant: KernelVariant, waits: bool, budget: Budget) -> None:
    """Load the variant's code from the cache or from a finished order, or else order it."""
    if not (code := cache.read(name_of(variant))):
        order = orders.place(variant, budget.announce)
        if not waits and not order.done():
            return
        if not (order.done() and order.result()):
            _announce_once(variant, budget)
        importlib.import_module("fbtool.kernels.compiler")  # This fills some of the wait.
        code = result_of(order)
    import numba

    from fbtool.kernels import compiler

    if numba.config.DISABLE_JIT:  # A program or a settings file can set this too.
        _process.wants_code = _process.may_compile = False
        return
    with _process.lock:
        if variant not in _process.functions:
            _process.functions[variant], _ = compiler.build(variant, code)


def _announce_once(variant: KernelVariant, budget: Budget) -> None:
    if variant not in _process.announced:
        _process.announced.add(variant)
        budget.announce(orders.COMPILING_NOTICE)
