"""The decorators that mark functions for the compiler. Marking does not import numba.

A kernel works in the arrays that it is given. It should neither allocate an array nor return one
to Python: compiled code counts no references to them, so a copy would never be freed.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Kernel = Callable[..., Any]
Function = TypeVar("Function", bound=Kernel)

OPTIONS: dict[Kernel, dict[str, Any]] = {}
"""Every kernel, with its numba options."""

SETUPS: list[Callable[[], Any]] = []

BASE_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "forceinline": False,
    "no_cfunc_wrapper": True,
}
"""The options of every kernel. Compiled code does not test for a division by zero."""


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """`kernel` with more of numba's options, such as `fastmath=True`."""

    def mark(function: Function) -> Function:
        OPTIONS[function] = BASE_OPTIONS | options
        return function

    return mark


kernel = kernel_with()
"""Marks a function as one that `compiled` accepts and that other kernels may call."""

INLINED = BASE_OPTIONS | {"forceinline": True}
inlined_kernel = kernel_with(**INLINED)
"""As `kernel`, but the compiler copies the function into each kernel that calls it."""


def on_numba_load(setup: Function) -> Function:
    """Run `setup` before the next compilation: the place for intrinsics and overloads."""
    SETUPS.append(setup)
    return setup
