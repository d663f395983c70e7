"""The place of the largest value, found in vector code."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

MAX_BLOCK = 2**13
PLACE = MAX_BLOCK - 1


def _rank(_: Any, value: Any, place: Any) -> Any:
    """An integer that sorts as `value` does, with `place` in its last bits.

    The largest of many integers is found by vector code. The place of the largest float is not.
    """
    size = value.bitwidth

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integer = ir.IntType(size)
        bits = builder.bitcast(arguments[0], integer)
        flips = builder.lshr(builder.ashr(bits, integer(size - 1)), integer(1))
        ordered = builder.and_(builder.xor(bits, flips), integer(~PLACE))
        return builder.or_(ordered, builder.trunc(arguments[1], integer))

    return types.Integer.from_bitwidth(size)(value, types.int64), generate


ranked: Any = intrinsic(_rank)
