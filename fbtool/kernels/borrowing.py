"""Types of array and of random generator whose references compiled code does not count.

numba counts a reference, with an atomic instruction, whenever an array is read from a tuple,
sliced or passed on. That can cost five times a kernel's own work. It is needless for a kernel's
arguments, which the caller keeps alive, so they are given these types on the way in. The types are
made with numba's extension interface, and are laid out in memory exactly as numba's own.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic, register_model


class BorrowedArray(types.Array):
    def __init__(self, like: Any) -> None:
        name = f"borrowed {like.name}"
        super().__init__(like.dtype, like.ndim, like.layout, not like.mutable, name, like.aligned)

    def copy(self, *arguments: Any, **changes: Any) -> Any:
        """The type of a row or a slice, which is borrowed too."""
        return BorrowedArray(super().copy(*arguments, **changes))


class BorrowedGenerator(types.NumPyRandomGeneratorType):
    pass


def _register_uncounted(uncounted_type: type, owned_type: Any) -> None:
    def model(manager: Any, kind: Any) -> Any:
        usual = type(manager.lookup(owned_type))
        # numba finds the references to count by traversing a value's members.
        return type("Uncounted", (usual,), {"traverse": lambda self, builder: []})(manager, kind)

    register_model(uncounted_type)(model)


_register_uncounted(BorrowedArray, types.float64[:])
_register_uncounted(BorrowedGenerator, types.NumPyRandomGeneratorType("generator"))


def borrowed_type(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        members = [borrowed_type(member) for member in kind]
        return types.BaseTuple.from_types(members, getattr(kind, "instance_class", None))
    if isinstance(kind, types.NumPyRandomGeneratorType):
        return BorrowedGenerator("borrowed generator")
    return BorrowedArray(kind) if isinstance(kind, types.Array) else kind


@intrinsic
def borrowed(typing_context: Any, value: Any) -> Any:
    """The same value, with every array and generator in it borrowed."""
    return borrowed_type(value)(value), lambda context, builder, signature, values: values[0]
