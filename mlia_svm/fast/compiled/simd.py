"""WIDTH numbers that stay in vector registers. Numba has no such type, so we give it one.

A "table" is a C-ordered array with WIDTH columns. LLVM splits the vectors to suit the processor.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, models, register_model

# The features that Numba compiles for, which are also in the key of its cached code.
_ASKED = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = codegen.get_host_cpu_features() if _ASKED is None else _ASKED
WIDTH = 64 if "+avx512f" in _FEATURES else 32  # eight registers
_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)
# 2^x for |x| <= 1/2, to the last bit, with the highest power first.
SERIES = tuple(math.log(2) ** k / math.factorial(k) for k in range(12, -1, -1))
# Smaller powers of two would lead to subnormal numbers, which are slow.
FAINTEST = -400.0


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name="SimdVector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _address(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, table).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [row])


def _call(builder: Any, name: str, *lanes: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(lanes))
    function = cgutils.get_or_insert_function(
        builder.module, kind, f"llvm.{name}.v{WIDTH}f64"
    )
    return builder.call(function, lanes)


def _all(value: float) -> Any:
    return _FLOATS([value] * WIDTH)


def _broadcast(_: Any, value: Any) -> Any:
    """The same value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), WIDTH)(None)
        )

    return _Vector()(types.float64), generate


def _load(_: Any, table: Any, row: Any) -> Any:
    """table[row]"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, table, *arguments), align=8)

    return _Vector()(table, types.int64), generate


def _store(_: Any, table: Any, row: Any, lanes: Any) -> Any:
    """table[row] = lanes"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[2], _address(context, builder, table, *arguments[:2]), align=8
        )

    return types.void(table, types.int64, lanes), generate


def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""
    return a(a, b, c), lambda context, builder, signature, lanes: _call(
        builder, "fmuladd", *lanes
    )


def _exp2(_: Any, power: Any) -> Any:
    """2^power, for a power of at most 0: a series for its fraction, and a shift for the rest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, lowest = arguments[0], _all(FAINTEST)
        x = builder.select(builder.fcmp_ordered(">", x, lowest), x, lowest)
        whole = _call(builder, "rint", x)
        fraction = builder.fsub(x, whole)
        whole = builder.fadd(whole, _all(1.5 * 2**52))  # now it is in the last bits
        result = _all(SERIES[0])
        for term in SERIES[1:]:
            result = _call(builder, "fmuladd", result, fraction, _all(term))
        exponent = builder.shl(
            builder.bitcast(whole, _INTEGERS), _INTEGERS([52] * WIDTH)
        )
        return builder.bitcast(
            builder.add(builder.bitcast(result, _INTEGERS), exponent), _FLOATS
        )

    return power(power), generate


broadcast: Any = intrinsic(_broadcast)
load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
fma: Any = intrinsic(_fma)
exp2: Any = intrinsic(_exp2)
