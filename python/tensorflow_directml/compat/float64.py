"""Every TensorFlow: it makes float64 variables and constants on a GPU that has no float64.

The ops on them run on the CPU, as plugin/tf/float64.h explains, and would fetch them at each use.
This also marks the ops that a program pins to a GPU, which the graph pass could not otherwise tell.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any

from .. import _native
from .internals import require

_DTYPES = ("float64", "complex128")


def apply(tf: ModuleType) -> None:
    if not _native.query("float64_belongs_on_cpu"):
        return
    constants: Any = importlib.import_module("tensorflow.python.framework.constant_op")
    variables: Any = importlib.import_module("tensorflow.python.ops.resource_variable_ops")
    context = importlib.import_module("tensorflow.python.eager.context").context
    require(variables, "_variable_handle_from_shape_and_dtype")
    require(tf.Graph, "_apply_device_functions")
    require(tf.Operation, "_set_attr")
    place = tf.Graph._apply_device_functions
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

    @functools.wraps(place)
    def place_and_mark(graph: Any, op: Any) -> None:
        place(graph, op)
        if isinstance(op, tf.Operation) and "GPU" in (op.device or context().device_name).upper():
            op._set_attr("_dml_pinned", tf.compat.v1.AttrValue(b=True))

    tf.Graph._apply_device_functions = place_and_mark
    constants.convert_to_eager_tensor = convert_to_eager_tensor
    variables._variable_handle_from_shape_and_dtype = handle
