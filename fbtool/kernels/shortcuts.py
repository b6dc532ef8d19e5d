"""Changes to numba that more than halve its time, for a process that compiles and never runs code.

They lean on private names. If one fails, so does that process, and its parent compiles plainly.
"""

import functools
from typing import Any

from llvmlite import binding, ir
from numba.core import boxing, cgutils, codegen, cpu, pythonapi, targetconfig, types
from numba.core.compiler import DefaultPassBuilder, Flags
from numba.core.lowering import Lower
from numba.core.typed_passes import NopythonRewrites
from numba.core.typing.context import BaseContext
from numba.core.typing.templates import _OverloadFunctionTemplate
from numba.core.untyped_passes import InlineClosureLikes

from fbtool.kernels.binomial import BITGEN_FIELDS
from fbtool.kernels.marks import OPTIONS

_INHERITED_FLAGS = "nrt", "fastmath", "error_model"


class _Library(codegen.JITCodeLibrary):
    """Optimises and assembles a whole kernel once. numba would do so at every level of calls.

    A callee with `fastmath` is still optimised alone: inlined first, its loops are not vectorised.
    """

    _is_entry_point = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        flags = targetconfig.ConfigStack.top_or_none()
        self._is_vector_code = bool(flags and flags.fastmath)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        if self._is_vector_code:
            super()._optimize_functions(module)

    def _optimize_final_module(self) -> None:
        functions = list(self._final_module.functions)
        self._is_entry_point = any(item.name.startswith("_ZN7cpython") for item in functions)
        if self._is_entry_point:
            for function in functions:
                if function.linkage == binding.Linkage.linkonce_odr:
                    function.linkage = (
                        binding.Linkage.internal
                    )  # So LLVM may drop unused arguments.
            tuning = binding.create_pipeline_tuning_options(speed_level=2)
            tuning.loop_unrolling = False  # It doubles the assembler's time, for no gain here.
            builder = binding.create_pass_builder(self._codegen._tm, tuning)
            builder.getModulePassManager().run(self._final_module, builder)
        elif self._is_vector_code:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self._is_entry_point:
            super()._finalize_final_module()
        self._finalized = True


def install() -> None:
    codegen.JITCPUCodegen._library_class = _Library
    codegen.JITCPUCodegen.set_env = _skip
    cpu.CPUContext.create_cfunc_wrapper = _skip
    cpu.CPUContext.get_abi_sizeof = functools.cache(cpu.CPUContext.get_abi_sizeof)
    _compile_each_callee_once()
    _type_each_operation_once()
    _skip_releases_in_lean_code()
    _skip_passes_in_lean_code()
    pythonapi._unboxers.functions[types.NumPyRandomBitGeneratorType] = _unbox_bit_generator


def _compile_each_callee_once() -> None:
    """numba compiles a callee again for each width of integer and each caller's options."""
    resolve = _OverloadFunctionTemplate.generic

    def resolve_alike(template: Any, arguments: tuple[Any, ...], keywords: Any) -> Any:
        if template.key in OPTIONS:
            arguments = tuple(types.int64 if kind == types.int32 else kind for kind in arguments)
        callers, flags = targetconfig.ConfigStack.top_or_none(), Flags()
        for name in _INHERITED_FLAGS if callers else ():
            setattr(flags, name, getattr(callers, name))
        with targetconfig.ConfigStack().enter(flags):
            return resolve(template, arguments, keywords)

    _OverloadFunctionTemplate.generic = resolve_alike


def _type_each_operation_once() -> None:
    """To type `a[i]` or `x + y`, numba tries dozens of overloads, and again at each occurrence."""
    resolve = BaseContext.resolve_function_type
    remembered = functools.cache(lambda *question: resolve(*question, {}))

    def resolve_known(context: Any, function: Any, arguments: Any, keywords: Any) -> Any:
        if getattr(function, "__module__", None) == "_operator" and not keywords:
            return remembered(context, function, tuple(arguments))
        return resolve(context, function, arguments, keywords)

    BaseContext.resolve_function_type = resolve_known


def _skip_releases_in_lean_code() -> None:
    """Without reference counts, clearing a dead variable only makes work for LLVM."""
    release = Lower.delvar
    Lower.delvar = lambda lower, name: release(lower, name) if lower.context.enable_nrt else None


def _skip_passes_in_lean_code() -> None:
    """It allocates nothing, so it has no closures and no expressions on whole arrays."""
    define = DefaultPassBuilder.define_nopython_pipeline
    needless = InlineClosureLikes, NopythonRewrites

    def define_briefly(state: Any, *name: str) -> Any:
        pipeline = define(state, *name)
        if OPTIONS.get(state.func_id.func, {}).get("_nrt") is False:
            pipeline.passes[:] = [step for step in pipeline.passes if step[0] not in needless]
        return pipeline

    DefaultPassBuilder.define_nopython_pipeline = staticmethod(define_briefly)


def _unbox_bit_generator(kind: Any, source: Any, call: Any) -> Any:
    """Read NumPy's `bitgen_t` from its capsule. numba's way, through ctypes, slows every call."""
    api, builder, word = call.pyapi, call.builder, call.context.get_value_type(types.uintp)
    opener = ir.FunctionType(word.as_pointer(), [api.pyobj, api.cstring])
    name = call.context.insert_const_string(builder.module, "BitGenerator")
    capsule = api.object_getattr_string(source, "capsule")
    bitgen = builder.call(
        cgutils.get_or_insert_function(builder.module, opener, "PyCapsule_GetPointer"),
        [capsule, name],
    )
    api.decref(capsule)
    failed = cgutils.is_null(builder, bitgen)
    bits = cgutils.create_struct_proxy(kind)(call.context, builder)
    bits.parent = source
    with builder.if_then(builder.not_(failed)):
        for place, field in enumerate(BITGEN_FIELDS):
            setattr(bits, field, builder.load(builder.gep(bitgen, [word(place)])))
        bits.state_address = bits.state
    return boxing.NativeValue(bits._getvalue(), is_error=failed)


def _skip(*arguments: Any) -> None:
    """Stands in for a step that only serves to run the code in this process."""
