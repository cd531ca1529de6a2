"""TensorFlow compares int32 on the host, but sends each answer through the GPU and back.

An eager loop, such as that of text generation, then waits at every condition and assertion. In a
graph, plugin/rewrites/round_trips.cc does this work.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any, Callable

from ..internals import require
from ..placement import on_host_if_eager

# How many operands each has, and of which dtype.
_OPERANDS = {
    **dict.fromkeys(("equal", "not_equal"), (2, "int32")),
    **dict.fromkeys(("logical_and", "logical_or"), (2, "bool")),
    **dict.fromkeys(("_all", "_any", "logical_not", "cast"), (1, "bool")),
}
_MOST_FLAGS = 256


def apply(tf: ModuleType) -> None:
    ops: Any = importlib.import_module("tensorflow.python.ops.gen_math_ops")
    require(ops, *_OPERANDS)
    eager_tensor = tf.__internal__.EagerTensor

    def are_flags(operands: tuple[Any, ...], dtype: Any) -> bool:
        for each in operands:
            if type(each) is not eager_tensor or each.dtype is not dtype:
                return False
        return all(each._num_elements() <= _MOST_FLAGS for each in operands) and any(
            dtype is tf.int32 or "CPU" in each.backing_device for each in operands
        )

    def kept_on_host(op: Callable[..., Any], count: int, dtype: Any) -> Callable[..., Any]:
        on_host = on_host_if_eager(tf, op)

        @functools.wraps(op)
        def run(*arguments: Any, **options: Any) -> Any:
            stays = len(arguments) >= count and are_flags(arguments[:count], dtype)
            if stays and op.__name__ == "cast":
                stays = arguments[1:2] == (tf.int32,)
            return (on_host if stays else op)(*arguments, **options)

        return run

    for name, (count, dtype) in _OPERANDS.items():
        setattr(ops, name, kept_on_host(getattr(ops, name), count, tf.as_dtype(dtype)))
    # tf.while_loop takes this one from there.
    math_ops: Any = importlib.import_module("tensorflow.python.ops.math_ops")
    math_ops.logical_and = ops.logical_and
