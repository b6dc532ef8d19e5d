"""A kernel with the types of its arguments, and a name for the machine code that they make.

numba's own cache goes stale when a callee changes, and is emptied by any edit to the kernel's
file. This name covers just what the kernel can reach, and is found without importing numba.
"""

from __future__ import annotations

import functools
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from fbtool.kernels.marks import OPTIONS, Kernel

ArgumentType = tuple[Any, ...]
"""A class, then the types of a tuple's members, or an array's dtype, dimensions and two flags.

Plain tuples, because they are built for every call.
"""


class KernelVariant(NamedTuple):
    kernel: Kernel
    types: tuple[ArgumentType, ...]
    is_bound: bool
    """Whether its machine code reads the arguments from memory, for a `BoundKernel`."""


class BoundCode(NamedTuple):
    """The addresses of a C function and of its arguments, which are valid while `owners` live.

    The function takes the second address, and returns False if the kernel raised an error.
    """

    function: int
    arguments: int
    owners: object


def variant_for(
    kernel: Kernel, arguments: tuple[Any, ...], *, is_bound: bool = False
) -> KernelVariant:
    return KernelVariant(kernel, tuple(map(_type_of, arguments)), is_bound)


def _type_of(value: Any) -> ArgumentType:
    if isinstance(value, np.ndarray):
        flags = value.flags
        return np.ndarray, value.dtype, value.ndim, flags.c_contiguous, flags.writeable
    return (type(value), *map(_type_of, value)) if isinstance(value, tuple) else (type(value),)


@functools.cache
def name_of(variant: KernelVariant) -> str:
    """A file name that changes whenever the variant's machine code might."""
    facts = [_compiler_facts(), *_facts(variant, set())]
    digest = hashlib.sha256("\n".join(facts).encode()).hexdigest()
    return f"{variant.kernel.__module__}.{variant.kernel.__name__}-{digest[:24]}"


def _facts(thing: Any, seen: set[Any]) -> Iterator[str]:
    """All that the compiler can learn from a function, class or constant, and what it names."""
    if isinstance(thing, FunctionType | type):
        yield f"{thing.__module__}.{thing.__qualname__}"
        if thing not in seen:
            seen.add(thing)
            yield from _facts(_contents(thing), seen)
    elif isinstance(thing, CodeType):
        yield repr((thing.co_code, thing.co_names, thing.co_varnames, thing.co_argcount))
        yield from _facts(thing.co_consts, seen)
    elif isinstance(thing, tuple | list):
        yield str(len(thing))
        for member in thing:
            yield from _facts(member, seen)
    elif isinstance(thing, dict):
        yield from _facts(sorted(thing.items()), seen)
    elif isinstance(thing, set | frozenset):
        yield repr(sorted(map(repr, thing)))
    elif isinstance(thing, np.ndarray):
        yield repr((thing.dtype, thing.tolist()))
    else:
        yield f"{type(thing).__name__} {getattr(thing, '__name__', thing)!r}"


def _contents(thing: FunctionType | type) -> tuple[Any, ...]:
    if isinstance(thing, type):
        if not hasattr(thing, "_fields"):
            return tuple(getattr(thing, "__members__", {}).items())  # Those of an Enum.
        methods = {name: getattr(thing, name) for name in dir(thing) if not name.startswith("_")}
        functions = [item for item in methods.values() if type(item) is FunctionType]
        return thing._fields, functions, *vars(thing).get("_field_defaults", {}).items()
    if thing.__module__.partition(".")[0] == "numpy":
        return ()
    names = list(_names(thing.__code__))
    used = [thing.__globals__[name] for name in names if name in thing.__globals__]
    for module in [item for item in used if isinstance(item, ModuleType)]:
        used += [vars(module)[name] for name in names if name in vars(module)]
    used += [cell.cell_contents for cell in thing.__closure__ or ()]
    if thing not in OPTIONS and thing.__name__ == thing.__qualname__:
        # Neither kernel nor method: its compiled form is an overload somewhere in its file.
        used.append(Path(thing.__code__.co_filename).read_bytes())
    return thing.__code__, thing.__defaults__, OPTIONS.get(thing), used


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@functools.cache
def _compiler_facts() -> str:
    from importlib.metadata import version

    from llvmlite import __version__, binding

    modules = "compiler", "marks", "borrowing", "binding"
    settings = {name: value for name, value in os.environ.items() if name.startswith("NUMBA_")}
    for without_effect_on_results in ("NUMBA_CACHE_DIR", "NUMBA_OPT"):
        settings.pop(without_effect_on_results, None)
    features = binding.get_host_cpu_features().flatten()
    processor = binding.get_process_triple(), binding.get_host_cpu_name(), features
    versions = sys.version, np.__version__, version("numba"), __version__
    sources = [Path(__file__).with_stem(module).read_bytes() for module in modules]
    return repr((sources, sorted(settings.items()), processor, versions))
