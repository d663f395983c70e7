"""Numbers that stay in four vector registers. Numba has no such type, so we give it one.

A vector holds `lanes(dtype)` numbers, float32 or float64. A "table" is a C-ordered matrix.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, models, register_model

# The features that Numba compiles for, which are also in the key of its cached code.
_ASKED = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = codegen.get_host_cpu_features() if _ASKED is None else _ASKED
# A part is as much of a vector as leaves room in the registers for six more.
# AVX-512 has 32 registers of 64 bytes. AVX2 has 16 of 32.
VECTOR_BYTES, PART_BYTES = (256, 256) if "+avx512f" in _FEATURES else (128, 64)

# By the bits of a number: the degree at which the series for 2^x is right to the last of them,
DEGREE = {32: 6, 64: 12}
# and the least power of two. Products of smaller ones would be subnormal numbers, which are slow.
FAINTEST = {32: -60.0, 64: -400.0}


def lanes(dtype: Any) -> int:
    return VECTOR_BYTES // int(np.dtype(dtype).itemsize)


def vectors(count: int, dtype: Any) -> Any:
    """A table of zeros that starts on a cache line, so that no load straddles two."""
    room = np.zeros(count * VECTOR_BYTES + 64, np.uint8)
    start = -room.__array_interface__["data"][0] % 64
    table = room[start : start + count * VECTOR_BYTES].view(dtype)
    return table.reshape(count, lanes(dtype))


class _Vector(types.Type):
    def __init__(self, dtype: Any, size: int = VECTOR_BYTES) -> None:
        super().__init__(name=f"SimdVector({dtype}, {size})")
        self.dtype, self.bits, self.count = (
            dtype,
            dtype.bitwidth,
            8 * size // dtype.bitwidth,
        )
        number = ir.FloatType() if self.bits == 32 else ir.DoubleType()
        self.floats = ir.VectorType(number, self.count)

    def all(self, value: float) -> Any:
        return self.floats([value] * self.count)

    def call(self, builder: Any, name: str, *arguments: Any) -> Any:
        kind = ir.FunctionType(self.floats, [self.floats] * len(arguments))
        name = f"llvm.{name}.v{self.count}f{self.bits}"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, arguments)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, kind.floats)


def _address(context: Any, builder: Any, kind: Any, place: Any, floats: Any) -> Any:
    table, row, column = place
    array = context.make_array(kind)(context, builder, table)
    start = builder.mul(row, builder.extract_value(array.shape, 1))
    entry = builder.gep(array.data, [builder.add(start, column)])
    return builder.bitcast(entry, floats.as_pointer())


def _broadcast(_: Any, value: Any, like: Any) -> Any:
    """The same value in every lane, like another vector or with the dtype of an array."""
    vector = like if isinstance(like, _Vector) else _Vector(like.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index = ir.IntType(32)
        first = builder.insert_element(vector.floats(None), arguments[0], index(0))
        zeros = ir.VectorType(index, vector.count)(None)
        return builder.shuffle_vector(first, first, zeros)

    return vector(like.dtype, like), generate


def _load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """The start of table[row, column:]"""
    return _loading(table, _Vector(table.dtype))


def _load_part(_: Any, table: Any, row: Any, column: Any) -> Any:
    return _loading(table, _Vector(table.dtype, PART_BYTES))


def _loading(table: Any, vector: _Vector) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, table, arguments, vector.floats)
        return builder.load(address, align=4)

    return vector(table, types.int64, types.int64), generate


def _store(_: Any, table: Any, row: Any, column: Any, vector: Any) -> Any:
    """Write over the start of table[row, column:]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, table, arguments[:3], vector.floats)
        builder.store(arguments[3], address, align=4)

    return types.void(table, types.int64, types.int64, vector), generate


def _accumulate(_: Any, sums: Any, row: Any, column: Any, vector: Any) -> Any:
    """Add to the start of sums[row, column:], which is float64 whatever the vector is."""
    doubles = ir.VectorType(ir.DoubleType(), vector.count)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, sums, arguments[:3], doubles)
        more = builder.fpext(arguments[3], doubles)
        total = builder.fadd(builder.load(address, align=8), more)
        builder.store(total, address, align=8)

    return types.void(sums, types.int64, types.int64, vector), generate


def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""
    return a(a, b, c), lambda context, builder, signature, arguments: a.call(
        builder, "fmuladd", *arguments
    )


def _power_of_two(builder: Any, vector: _Vector, x: Any) -> tuple[Any, Any]:
    """2^x is scale (1 + rest): a shift gives that for x's whole part, and a series the rest."""
    lowest, info = vector.all(FAINTEST[vector.bits]), np.finfo(f"f{vector.bits // 8}")
    x = builder.select(builder.fcmp_ordered(">", x, lowest), x, lowest)
    whole = vector.call(builder, "rint", x)
    fraction = builder.fsub(x, whole)
    powers = range(DEGREE[vector.bits], 0, -1)
    rest, *terms = (vector.all(math.log(2) ** k / math.factorial(k)) for k in powers)
    for term in terms:
        rest = vector.call(builder, "fmuladd", rest, fraction, term)
    # This sum has the exponent's field in its last bits.
    field = builder.fadd(whole, vector.all(1.5 * 2**info.nmant + info.maxexp - 1))
    integers = ir.VectorType(ir.IntType(vector.bits), vector.count)
    shift = integers([int(info.nmant)] * vector.count)
    scale = builder.shl(builder.bitcast(field, integers), shift)
    return builder.bitcast(scale, vector.floats), builder.fmul(rest, fraction)


def _exp2(_: Any, vector: Any) -> Any:
    """2^x, for an x of at most 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scale, rest = _power_of_two(builder, vector, arguments[0])
        return vector.call(builder, "fmuladd", scale, rest, scale)

    return vector(vector), generate


def _tanh(_: Any, vector: Any) -> Any:
    """By way of e = exp(-2 |x|) - 1, which keeps the digits of a small x."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = vector.call(builder, "fabs", arguments[0])
        power = builder.fmul(size, vector.all(-2 * math.log2(math.e)))
        scale, rest = _power_of_two(builder, vector, power)
        less_one = builder.fsub(scale, vector.all(1))
        e = vector.call(builder, "fmuladd", scale, rest, less_one)
        size = builder.fdiv(e, builder.fadd(e, vector.all(2)))
        return vector.call(builder, "copysign", size, arguments[0])

    return vector(vector), generate


broadcast: Any = intrinsic(_broadcast)
load: Any = intrinsic(_load)
load_part: Any = intrinsic(_load_part)
store: Any = intrinsic(_store)
accumulate: Any = intrinsic(_accumulate)
fma: Any = intrinsic(_fma)
exp2: Any = intrinsic(_exp2)
tanh: Any = intrinsic(_tanh)
