"""A vector of 16 numbers for kernels.

It is LLVM's portable vector type, which becomes one AVX-512 register, two of AVX2 or four of
NEON. Sixteen float32 fill a cache line, so a gather serves sixteen columns for the price of one.
Vectors support ``+ - * /``, with each other and with scalars. To `load` and `store`, an array of
uint16 holds bfloat16: the upper halves of float32, with the same range and about three digits.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16

_INT, _SHORT = ir.IntType(32), ir.IntType(16)

# Least-squares fits of 2^t and log2(1 + t) on [0, 1], highest power first, exact at both ends.
_EXP2_SERIES = (0.079145, 0.224998, 0.695857, 1.0)
_LOG2_SERIES = (-0.080653, 0.318154, -0.675881, 1.43838)

# The same for log(1 + t) / t, where 1 + t lies between the roots of 1/2 and 2.
_LOG1P_SERIES = (0.1219374, -0.1870939, 0.2042437, -0.2490398, 0.3331971, -0.5000127, 1.0)

# The root of 1/2 as a float32.
_ROOT_HALF_BITS = 0x3F3504F3


class Vector(types.Type):
    """Numba's type for `LANES` floats of one precision."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _entry(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Address of ``array.flat[index]``, the first two arguments."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(data, [context.cast(builder, args[1], signature.args[1], types.int64)])


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Address of the vector that starts there."""
    vector = ir.VectorType(context.get_value_type(signature.args[0].dtype), LANES)
    return builder.bitcast(_entry(context, builder, signature, args), vector.as_pointer())


def _vector_of(array: Any) -> Vector:
    return Vector(types.float32 if array.dtype == types.uint16 else array.dtype)


def _as_vector(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    if isinstance(source, Vector):
        return value
    empty = ir.Constant(context.get_value_type(target), ir.Undefined)
    scalar = context.cast(builder, value, source, target.dtype)
    everywhere = ir.Constant(ir.VectorType(_INT, LANES), None)
    return builder.shuffle_vector(builder.insert_element(empty, scalar, _INT(0)), empty, everywhere)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """``load(array, index)``: the 16 numbers from ``array.flat[index]`` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_address(context, builder, signature, args), align=2)
        if array.dtype != types.uint16:
            return value
        integers, whole = _constants(value, _INT)
        bits = builder.shl(builder.zext(value, integers), whole(16))
        return builder.bitcast(bits, context.get_value_type(signature.return_type))

    return _vector_of(array)(array, index), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """``store(array, index, vector)``: the reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[2]
        if array.dtype == types.uint16:
            integers, whole = _constants(value, _INT)
            rounded = builder.add(builder.bitcast(value, integers), whole(2**15))
            value = builder.trunc(builder.lshr(rounded, whole(16)), ir.VectorType(_SHORT, LANES))
        builder.store(value, _address(context, builder, signature, args), align=2)
        return context.get_dummy_value()

    return types.none(array, index, _vector_of(array)), generate


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """``prefetch(array, index)``: start fetching ``array.flat[index]``. It cannot fault."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_entry(context, builder, signature, args), cgutils.voidptr_t)
        for_reading, to_level_2, data = _INT(0), _INT(2), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, to_level_2, data)
        return context.get_dummy_value()

    return types.none(array, index), generate


@intrinsic
def zeros(typing: Any, like: Any) -> Any:
    """``zeros(array)``: a vector of zeros in the array's precision."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return _vector_of(like)(like), generate


@intrinsic
def masked(typing: Any, vector: Any, mask: Any) -> Any:
    """``masked(vector, mask)``: itself for the int32 -1 and zeros for 0, even if it holds NaN."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = Vector(types.int32 if vector.dtype == types.float32 else types.int64)
        lanes = _as_vector(context, builder, args[1], types.int32, bits)
        kept = builder.and_(builder.bitcast(args[0], lanes.type), lanes)
        return builder.bitcast(kept, args[0].type)

    return vector(vector, types.int32), generate


def _constants(like: Any, element: Any = None) -> tuple[Any, Callable[[float], Any]]:
    """An LLVM type shaped like `like`, a scalar or a vector, and a maker of its constants."""
    if isinstance(like.type, ir.VectorType):
        kind = ir.VectorType(element or like.type.element, LANES)
        return kind, lambda value: ir.Constant(kind, [value] * LANES)
    return element or like.type, element or like.type


def _polynomial(builder: Any, x: Any, coefficients: list[Any]) -> Any:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = builder.fmul(total, x, flags=("contract",))
        total = builder.fadd(total, coefficient, flags=("contract",))
    return total


@intrinsic
def log2(typing: Any, x: Any) -> Any:
    """``log2(x)`` of a positive float32 scalar or vector, to 2e-4 and exact at powers of two."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (floats, real), (integers, whole) = _constants(args[0]), _constants(args[0], _INT)
        bits = builder.bitcast(args[0], integers)
        exponent = builder.sitofp(builder.sub(builder.lshr(bits, whole(23)), whole(127)), floats)
        fraction = builder.sitofp(builder.and_(bits, whole(2**23 - 1)), floats)
        fraction = builder.fmul(fraction, real(2.0**-23))
        return _polynomial(builder, fraction, [*map(real, _LOG2_SERIES), exponent])

    kind = Vector(types.float32) if isinstance(x, Vector) else types.float32
    return kind(kind), generate


@intrinsic
def log1p(typing: Any, x: Any) -> Any:
    """``log(1 + x)`` of a float32 scalar or vector above -1, to a relative 2e-6."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (floats, real), (integers, whole) = _constants(args[0]), _constants(args[0], _INT)
        bits = builder.bitcast(builder.fadd(args[0], real(1)), integers)
        exponent = builder.ashr(builder.sub(bits, whole(_ROOT_HALF_BITS)), whole(23))
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, whole(23))), floats)
        # Adding 1 would round a small argument away, so it is used as it came.
        is_small = builder.icmp_signed("==", exponent, whole(0))
        rest = builder.select(is_small, args[0], builder.fsub(mantissa, real(1)))
        octaves = builder.fmul(builder.sitofp(exponent, floats), real(math.log(2)))
        return _polynomial(builder, rest, [*map(real, _LOG1P_SERIES), octaves])

    kind = Vector(types.float32) if isinstance(x, Vector) else types.float32
    return kind(kind), generate


@intrinsic
def add_atomically(typing: Any, array: Any, index: Any, amount: Any) -> Any:
    """``array[index] += amount`` on int64, from any thread. Integers add up alike in any order."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.atomic_rmw("add", _entry(context, builder, signature, args), args[2], "monotonic")
        return context.get_dummy_value()

    return types.none(array, index, types.int64), generate


@intrinsic
def exp2(typing: Any, x: Any) -> Any:
    """``2 ** x`` of a float32 vector of at most 0, to a relative 2e-4, and never below 2 ** -40."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (floats, real), (integers, whole) = _constants(args[0]), _constants(args[0], _INT)
        raised = builder.fadd(args[0], real(40))
        raised = builder.select(builder.fcmp_ordered(">", raised, real(0)), raised, real(0))
        exponent = builder.fptosi(raised, integers)
        fraction = builder.fsub(raised, builder.sitofp(exponent, floats))
        power = builder.bitcast(builder.shl(builder.add(exponent, whole(87)), whole(23)), floats)
        return builder.fmul(power, _polynomial(builder, fraction, [*map(real, _EXP2_SERIES)]))

    return Vector(types.float32)(Vector(types.float32)), generate


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    """An intrinsic that folds a vector's lanes into a scalar, by halves."""

    @intrinsic
    def reduce(typing: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value, width = args[0], LANES
            while width > 1:
                width //= 2
                lanes = [ir.VectorType(_INT, width)([*range(at, at + width)]) for at in (0, width)]
                value = combine(builder, *(builder.shuffle_vector(value, value, h) for h in lanes))
            return builder.extract_element(value, _INT(0))

        return vector.dtype(vector), generate

    return reduce


lane_sum = _reduction(lambda builder, a, b: builder.fadd(a, b))
lane_max = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define(symbol: Callable[..., Any], in_place: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        result = left if isinstance(left, Vector) else right

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            operands = [
                _as_vector(context, builder, value, source, result)
                for value, source in zip(args, signature.args, strict=True)
            ]
            return getattr(builder, instruction)(*operands, flags=("contract",))  # allows FMA

        return result(left, right), generate

    def select(left: Any, right: Any) -> Any:
        if isinstance(left, Vector) or isinstance(right, Vector):
            return lambda left, right: apply(left, right)
        return None

    overload(symbol, strict=False)(select)
    overload(in_place, strict=False)(select)


_define(operator.add, operator.iadd, "fadd")
_define(operator.sub, operator.isub, "fsub")
_define(operator.mul, operator.imul, "fmul")
_define(operator.truediv, operator.itruediv, "fdiv")
