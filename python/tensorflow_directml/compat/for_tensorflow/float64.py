"""TensorFlow makes float64 variables and constants on a GPU that has no float64.

Their ops run on the CPU (see plugin/tf/device/float64.h), and would fetch them at each use.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any

from ... import _native
from ..internals import require

_DTYPES = ("float64", "complex128")


def apply(tf: ModuleType) -> None:
    if not _native.query("float64_belongs_on_cpu"):
        return
    constants: Any = importlib.import_module("tensorflow.python.framework.constant_op")
    variables: Any = importlib.import_module("tensorflow.python.ops.resource_variable_ops")
    context = importlib.import_module("tensorflow.python.eager.context").context
    require(variables, "_variable_handle_from_shape_and_dtype")
    convert = constants.convert_to_eager_tensor
    make_handle = variables._variable_handle_from_shape_and_dtype

    def is_float64(dtype: Any) -> bool:
        return str(getattr(dtype, "name", dtype)) in _DTYPES

    @functools.wraps(convert)
    def convert_to_eager_tensor(value: Any, ctx: Any, dtype: Any = None) -> Any:
        wanted = getattr(value, "dtype", None) if dtype is None else dtype
        if ctx.device_name or not is_float64(wanted):
            return convert(value, ctx, dtype)
        with ctx.device("/CPU:0"):
            return convert(value, ctx, dtype)

    @functools.wraps(make_handle)
    def handle(shape: Any, dtype: Any, *arguments: Any, **options: Any) -> Any:
        if not tf.executing_eagerly() or context().device_name or not is_float64(dtype):
            return make_handle(shape, dtype, *arguments, **options)
        with tf.device("/CPU:0"):
            return make_handle(shape, dtype, *arguments, **options)

    constants.convert_to_eager_tensor = convert_to_eager_tensor
    variables._variable_handle_from_shape_and_dtype = handle
