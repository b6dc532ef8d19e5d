"""Calls a kernel in the form that is at hand, and gets machine code for it when that will pay."""

import contextlib
import importlib
import math
import threading
import time
from collections import defaultdict
from typing import Any, NoReturn, cast

from fbtool.budget import Budget
from fbtool.concurrency import shielded
from fbtool.kernels import cache, orders
from fbtool.kernels.marks import Function, Kernel
from fbtool.kernels.orders import Haste, Order
from fbtool.kernels.variants import Variant, name_of, variant_for
from fbtool.kernels.views import interpreted

_SECONDS_PER_WORK = 4e-7
"""Interpreted. A unit of work is about one visit to an edge or a word."""

_IMPORT_SECONDS = 0.2
"""A process interprets for about as long as importing numba takes, before it looks for code."""

_URGENT_SECONDS = 1.0
"""A kernel that has been interpreted for this long is compiled at full priority."""

_LONGEST_CALL_SECONDS = 1.0
"""A longer call waits for its code."""


class _NoCodeError(TypeError):
    """A kernel has no machine code yet for these types of argument."""


class _Process:
    """What this process has loaded, and what it has spent on interpreting."""

    def __init__(self) -> None:
        self.dispatchers: dict[Kernel, Any] = {}
        self.loaded: set[Variant] = set()
        self.interpreted_seconds: defaultdict[Kernel, float] = defaultdict(float)
        self.wants_code = False
        self.lock = threading.Lock()


_process = _Process()
_needed_later = ["fbtool.kernels.compiler"]


def import_while_waiting(module: str) -> None:
    """Name a slow import that is sure to come, and so may fill a wait for the compiler."""
    _needed_later.append(module)


def is_loaded(kernel: Kernel) -> bool:
    """Whether this process already holds machine code for the kernel, so using it costs no wait."""
    return kernel in _process.dispatchers


def compiled(kernel: Function, budget: Budget | None = None) -> Function:
    """The kernel as machine code.

    Loading or compiling it pauses `budget`, and compiling is announced there.
    """
    return _caller(kernel, math.inf, budget or Budget())


def quickest(kernel: Function, work: int, budget: Budget) -> Function:
    """The kernel in the form that will be done sooner with about `work` visits to edges or words.

    Both forms take the same steps. While it is interpreted for want of code, `budget` is paused.
    """
    return _caller(kernel, work * _SECONDS_PER_WORK, budget)


def order_ahead(
    kernel: Kernel, budget: Budget, *arguments: Any, haste: Haste = Haste.WAITING
) -> Order | None:
    """Begin to compile what a call with such arguments will need. None if the code is there."""
    variant = variant_for(kernel, arguments)

    def order() -> Order | None:
        if cache.read(name_of(variant)):
            return None
        return orders.place(variant, budget.announce, haste)

    return None if variant in _process.loaded else shielded(order)


def _caller(kernel: Function, seconds: float, budget: Budget) -> Function:
    """`seconds` is about what one call would take the interpreter."""

    def call(*arguments: Any) -> Any:
        if is_loaded(kernel):
            with contextlib.suppress(_NoCodeError):
                return _process.dispatchers[kernel](*arguments)
        if sum(_process.interpreted_seconds.copy().values()) + seconds > _IMPORT_SECONDS:
            _process.wants_code = True
        if not _process.wants_code:
            return _interpret(kernel, arguments)
        with budget.paused():
            # Ctrl-C would leave numba half imported, or an order half placed, for good.
            if not shielded(lambda: _fetch(variant_for(kernel, arguments), seconds, budget)):
                return _interpret(kernel, arguments)
        return _process.dispatchers[kernel](*arguments)

    return cast(Function, call)


def _interpret(kernel: Kernel, arguments: tuple[Any, ...]) -> Any:
    began = time.thread_time()
    result = interpreted(kernel)(*arguments)
    _process.interpreted_seconds[kernel] += time.thread_time() - began
    return result


def _fetch(variant: Variant, seconds: float, budget: Budget) -> bool:
    """Load the variant's code, or else order it. Returns whether it is loaded."""
    code = cache.read(name_of(variant))
    if not code and variant not in _process.loaded:
        urgent = _process.interpreted_seconds[variant.kernel] + seconds > _URGENT_SECONDS
        waits = seconds > _LONGEST_CALL_SECONDS
        haste = Haste.WAITING if waits else Haste.BUSY if urgent else Haste.SPARE
        order = orders.place(variant, budget.announce, haste)
        if waits:
            for module in _needed_later:
                if not order.done():
                    importlib.import_module(module)
        elif not order.done() or not (urgent or order.result()):
            return False
        code = order.result()
    _load(variant, code)
    return True


def _load(variant: Variant, code: bytes | None) -> None:
    """Load the code. If there is none, or numba cannot take it, compile in this process."""
    from fbtool.kernels import compiler

    with _process.lock:
        if variant in _process.loaded:
            return
        kernel = variant.kernel
        dispatcher = _process.dispatchers.get(kernel) or compiler.new_dispatcher(kernel)
        # `disable_compile` would have numba cast arguments to fit other code, even 1.75 to 1.
        dispatcher._compile_for_args = _refuse
        if not (code and compiler.load_into(dispatcher, code)):
            compiler.compile_into(dispatcher, variant)
            with contextlib.suppress(AttributeError):  # This numba has another way to store code.
                cache.write(name_of(variant), compiler.dump(dispatcher, variant))
        _process.dispatchers[kernel] = dispatcher
        _process.loaded.add(variant)


def _refuse(*arguments: Any) -> NoReturn:
    raise _NoCodeError
