"""Lets kernels call the methods of a NamedTuple, so one class runs interpreted and compiled.

Such a class keeps its changing state in arrays, a single number in an array of one. Interpreted,
these are `viewed`, so a method may index, slice, iterate over and measure them, and no more.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from fbtool.kernels import on_numba_load
from fbtool.kernels.marks import INLINED

Class = TypeVar("Class", bound=type)
Counts = NDArray[np.int64]
Nodes = NDArray[np.uint32]
"""Unsigned, which spares compiled code the test for a negative index."""

Array = TypeVar("Array")
Scratch = Annotated[Array, "scratch"]
"""The type of a field that carries nothing from one call to the next, and so is not saved."""

_registered: set[str] = set()
_classes: set[type] = set()


def compilable(cls: Class) -> Class:
    """Make the public methods of a NamedTuple callable from kernels.

    Methods of one name must take the same parameters in every class.
    """
    _classes.add(cls)
    for name, member in vars(cls).items():
        if callable(member) and not name.startswith("_") and name not in _registered:
            _registered.add(name)
            on_numba_load(_overloader(name, inspect.signature(member)))
    return cls


def _overloader(name: str, signature: inspect.Signature) -> Callable[[], None]:
    def register() -> None:
        from numba import types
        from numba.extending import overload_method

        def own_method(self: Any, *arguments: Any) -> Any:
            cls = getattr(self, "instance_class", None)
            return getattr(cls, name, None) if cls in _classes else None

        own_method.__signature__ = signature  # type: ignore[attr-defined]
        # numba tries a base type last, so another class may still have a field of this name.
        overload_method(types.BaseTuple, name, jit_options=INLINED, strict=False)(own_method)

    return register


def counter(value: int = 0) -> Counts:
    """A whole number that a player can change, as an array of one."""
    return np.array([value], dtype=np.int64)


def state_arrays(player: Any, other: Any, prefix: str = "") -> dict[str, np.ndarray]:
    """The arrays to save, by name, including those of any tuples inside the player.

    `other` is a second player from the same call of `prepare`. An array that both hold is taken
    to be constant and is left out, as is one of the type `Scratch`.
    """
    found = {}
    hints = get_type_hints(type(player), include_extras=True) if isinstance(player, tuple) else {}
    for name, hint in hints.items():
        ours, theirs = getattr(player, name), getattr(other, name)
        is_scratch = "scratch" in getattr(hint, "__metadata__", ())
        is_own = isinstance(ours, np.ndarray) and ours is not theirs
        if is_own and not (is_scratch or np.may_share_memory(ours, theirs)):
            found[prefix + name] = ours
        found |= state_arrays(ours, theirs, f"{prefix}{name}.")
    return found
