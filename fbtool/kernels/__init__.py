"""Hot loops written once, as Python that numba can compile.

Calling a `@kernel` function runs it as it stands. `compiled(function)` is the same source as
machine code, which runs without the GIL. `quickest` picks the form that will finish sooner.
"""

from fbtool.kernels.marks import inlined_kernel, kernel, kernel_with, on_numba_load
from fbtool.kernels.orders import finish_compiling
from fbtool.kernels.running import (
    BoundKernel,
    compiled,
    is_loaded,
    order_ahead,
    quickest,
)
from fbtool.kernels.views import interpreted

__all__ = [
    "BoundKernel",
    "compiled",
    "finish_compiling",
    "inlined_kernel",
    "interpreted",
    "is_loaded",
    "kernel",
    "kernel_with",
    "on_numba_load",
    "order_ahead",
    "quickest",
]
