"""NumPy's own binomial sampler for kernels. Compiling numba's copy of it takes a second.

It is part of NumPy's C API for random numbers, which `numpy/random/distributions.h` declares.
"""

import ctypes
import functools
from importlib import import_module
from typing import Any

from numpy.random import Generator

from fbtool.kernels.marks import on_numba_load

_SYMBOL = "random_binomial"
BITGEN_FIELDS = "state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double"
"""numba's names for the members of a `bitgen_t`. It lacks the last, which is never called here."""

_WORKSPACE_WORDS = 32  # A zeroed `binomial_t`, which takes 17.


def numpy_binomial(trials: int, chance: float, rng: Generator) -> int:
    return rng.binomial(trials, chance)


@functools.cache
def link() -> bool:
    """Show machine code where the sampler is. Returns False if this NumPy hides it."""
    from llvmlite import binding

    try:
        sampler = ctypes.CDLL(import_module("numpy.random._generator").__file__)[_SYMBOL]
    except (ImportError, OSError, AttributeError):
        return False
    binding.add_symbol(_SYMBOL, ctypes.cast(sampler, ctypes.c_void_p).value)
    return True


@on_numba_load
def _overload() -> None:
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils
    from numba.extending import intrinsic, overload

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        trials, chance, bits = arguments
        source = cgutils.create_struct_proxy(signature.args[2])(context, builder, bits)
        members = [getattr(source, name) for name in BITGEN_FIELDS]
        bitgen = cgutils.pack_array(builder, [*members, members[0].type(0)])
        space = ir.ArrayType(trials.type, _WORKSPACE_WORDS)(None)
        bitgen, space = (cgutils.alloca_once_value(builder, value) for value in (bitgen, space))
        values = bitgen, chance, trials, space
        kind = ir.FunctionType(trials.type, [value.type for value in values])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, _SYMBOL), values)

    def typed(typing_context: Any, trials: Any, chance: Any, bits: Any) -> Any:
        return types.int64(types.int64, types.float64, bits), emit

    sample = intrinsic(typed)

    def linked(trials: Any, chance: Any, rng: Any) -> Any:
        return sample(trials, chance, rng.bit_generator)

    form = linked if link() else numpy_binomial
    overload(numpy_binomial, strict=False)(lambda trials, chance, rng: form)
