"""How the loops are compiled."""

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from mlia_svm.fast.compiled.disk_cache import DiskCache

_jit: Any = njit(  # type: ignore[call-overload]
    nogil=True,
    forceinline=True,
    no_cfunc_wrapper=True,
    error_model="numpy",
    fastmath={"reassoc", "contract"},  # vector sums; infinities keep their meaning
    _nrt=False,  # the loops allocate nothing, and counting references triples a step's cost
)


def compiled(function: Any) -> Any:
    """Compile a loop on its first call, or load what an earlier process compiled."""
    dispatcher = _jit(function)
    dispatcher._cache = DiskCache(function)
    return dispatcher


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask the processor to start loading array[index]. An index past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(
            context, builder, arguments[0]
        ).data
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), byte)
        kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        builder.call(function, [address, flag(0), flag(3), flag(1)])

    return types.void(array, index), generate


def _take_next(_: Any, counter: Any) -> Any:
    """counter[0], which goes up by one. No two threads get the same number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, data.type.pointee(1), "monotonic")

    return counter.dtype(counter), generate


prefetch: Any = intrinsic(_prefetch)
take_next: Any = intrinsic(_take_next)
