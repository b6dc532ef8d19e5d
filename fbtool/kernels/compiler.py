"""numba itself: from a kernel to machine code as bytes, and from those to a callable.

Where this fails on a private name of numba, the caller compiles plainly and keeps no cache.
"""

import pickle
from typing import Any

import numba
import numpy as np
from numba.core import serialize, types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.types.containers import BaseTuple
from numba.extending import register_jitable, typeof_impl

from fbtool.kernels import binomial
from fbtool.kernels.marks import OPTIONS, SETUPS, Kernel, accepted
from fbtool.kernels.variants import ArgumentType, ArrayType, TupleType, Variant

_registered: set[Kernel] = set()

# numba would build this type anew at every call, which takes longer than a short game.
_GENERATOR = numba.typeof(np.random.default_rng())
typeof_impl.register(np.random.Generator)(lambda value, context: _GENERATOR)


def new_dispatcher(kernel: Kernel) -> Any:
    return numba.njit(nogil=True, no_cfunc_wrapper=True, **accepted(OPTIONS[kernel]))(kernel)


def compile_into(dispatcher: Any, variant: Variant) -> None:
    with global_compiler_lock:
        for kernel in OPTIONS.copy().keys() - _registered:
            _registered.add(kernel)
            register_jitable(nogil=True, **accepted(OPTIONS[kernel]))(kernel)
        while SETUPS:
            SETUPS.pop(0)()
        dispatcher.compile(_signature(variant))


def dump(dispatcher: Any, variant: Variant) -> bytes:
    """The machine code of a variant that `dispatcher` has compiled."""
    return bytes(serialize.dumps(dispatcher.overloads[_signature(variant)]._reduce()))


def load_into(dispatcher: Any, code: bytes) -> bool:
    """What numba's cache does, without first importing all that numba can compile.

    Returns False if this numba cannot take the code.
    """
    with global_compiler_lock:
        try:
            binomial.link()
            rtsys.initialize(dispatcher.targetctx)
            loaded = CompileResult._rebuild(dispatcher.targetctx, *pickle.loads(code))
        except Exception:
            return False
        dispatcher.add_overload(loaded)
    return True


def _signature(variant: Variant) -> tuple[Any, ...]:
    return tuple(map(_numba_type, variant.types))


def _numba_type(kind: ArgumentType) -> Any:
    if isinstance(kind, ArrayType):
        element = numba.from_dtype(np.dtype(kind.dtype))
        return types.Array(element, kind.ndim, kind.layout, readonly=kind.readonly)
    if isinstance(kind, TupleType):
        return BaseTuple.from_types(list(map(_numba_type, kind.members)), kind.cls)
    return _GENERATOR if kind is np.random.Generator else numba.typeof(kind())
