"""Two processor instructions that kernels need and numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _lowest_bit(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(word), emit


def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        for_reading, into_every_cache, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, into_every_cache, as_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


lowest_bit = intrinsic(_lowest_bit)
"""`lowest_bit(word)` is the place of the lowest set bit of a 64-bit word that is not 0."""

prefetch = intrinsic(_prefetch)
"""`prefetch(array, index)` starts loading an item into the cache. Any index is harmless."""
