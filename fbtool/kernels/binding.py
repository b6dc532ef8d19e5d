"""Keeps a kernel's arguments in memory, as compiled code reads them, so that no call passes them.

The kernel then becomes a C function of one address, whatever the types of its arguments are. So
other kernels can call it without being compiled again for each of those types.
"""

from types import FunctionType
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, lower_getattr_generic, models, register_model

from fbtool.kernels.borrowing import BorrowedArray, borrowed_type

_INDEX = ir.IntType(32)


class StoredTuple(types.NamedTuple):
    """A named tuple with methods, as a pointer to where it is stored.

    A field is read when it is used. Reading all of them in each call would cost more than a round.
    """

    def __init__(self, contents: Any) -> None:
        super().__init__([_stored_type(member) for member in contents], contents.instance_class)
        self.contents, self.name = contents, f"stored {contents.name}"


@register_model(StoredTuple)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: StoredTuple) -> None:
        super().__init__(manager, kind, manager.lookup(kind.contents).get_value_type().as_pointer())


def _stored_type(kind: Any) -> Any:
    members = vars(getattr(kind, "instance_class", tuple)).items()
    has_methods = any(type(member) is FunctionType and name[0] != "_" for name, member in members)
    return StoredTuple(kind) if has_methods else kind


def _member(builder: Any, kind: Any, pointer: Any, place: int) -> Any:
    member = builder.gep(pointer, [_INDEX(0), _INDEX(place)], inbounds=True)
    return member if isinstance(kind[place], StoredTuple) else builder.load(member)


@lower_getattr_generic(StoredTuple)
def _field(context: Any, builder: Any, kind: StoredTuple, pointer: Any, name: str) -> Any:
    return _member(builder, kind, pointer, kind.fields.index(name))


@lower_builtin("static_getitem", StoredTuple, types.IntegerLiteral)
def _unpacked(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _member(builder, signature.args[0], values[0], values[1] % len(signature.args[0]))


def _without_owners(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """numba frees its record of an array's owner when a call ends, so none may be stored."""
    if isinstance(kind, types.BaseTuple):
        members = [
            _without_owners(context, builder, member, builder.extract_value(value, place))
            for place, member in enumerate(kind)
        ]
        return context.make_tuple(builder, kind, members)
    if isinstance(kind, BorrowedArray):
        array = context.make_helper(builder, kind, value)
        array.meminfo = array.meminfo.type(None)
        return array._getvalue()
    return value


@intrinsic
def store(typing_context: Any, arguments: Any, address: Any, room: Any) -> Any:
    """Write the arguments at the address if they fit in `room` bytes, and return their size."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        contents = _without_owners(context, builder, borrowed_type(arguments), values[0])
        size = context.get_constant(types.intp, context.get_abi_sizeof(contents.type))
        with builder.if_then(builder.icmp_signed("<=", size, values[2])):
            builder.store(contents, builder.inttoptr(values[1], contents.type.as_pointer()))
        return size

    return types.intp(arguments, types.intp, types.intp), emit


@intrinsic
def stored_at(typing_context: Any, address: Any, type_of_arguments: Any) -> Any:
    """The arguments that `store` wrote at the address."""
    contents = borrowed_type(type_of_arguments.instance_type)
    kind = types.Tuple([_stored_type(member) for member in contents])

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = builder.inttoptr(values[0], context.get_value_type(contents).as_pointer())
        members = [_member(builder, kind, pointer, place) for place in range(len(kind))]
        return context.make_tuple(builder, kind, members)

    return kind(types.intp, type_of_arguments), emit
