"""Lets a kernel ask for a row ahead of its use, so that it does not wait for memory on a large graph."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_LINE_BYTES = 64


@intrinsic
def _prefetch(_: Any, matrix: Any, row: Any) -> Any:
    """`prefetch(matrix, row)`, in a kernel. It is only a hint, and changes no result."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(matrix)(context, builder, arguments[0])
        stride = builder.extract_value(array.strides, 0)
        whole, bytes_at = ir.IntType(32), ir.IntType(8).as_pointer()
        start = builder.gep(builder.bitcast(array.data, bytes_at), [builder.mul(arguments[1], stride)])
        kind = ir.FunctionType(ir.VoidType(), [bytes_at, whole, whole, whole])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # Rows need not start on a line, so one may reach into a further line.
        stop = builder.add(stride, stride.type(_LINE_BYTES - 1))
        with cgutils.for_range_slice(builder, stride.type(0), stop, stride.type(_LINE_BYTES)) as (at, _):
            builder.call(hint, [builder.gep(start, [at]), whole(0), whole(3), whole(1)])

    return types.void(matrix, types.intp), generate


prefetch: Callable[[Any, Any], None] = _prefetch  # type: ignore[assignment]
