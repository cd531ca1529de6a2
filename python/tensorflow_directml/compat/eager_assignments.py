"""Builds without the variable API: an eager assignment would store a value that a fault spoiled.

This does for eager code what a pass does for graphs. plugin/tf/kernel/held_assignment.h explains it.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any

from .. import _native
from .internals import require

_GUARD = "_DmlValueToAssign"


def apply(tf: ModuleType) -> None:
    if _native.query("has_variable_api"):
        return
    variables: Any = importlib.import_module("tensorflow.python.ops.gen_resource_variable_ops")
    execute = importlib.import_module("tensorflow.python.eager.execute").quick_execute
    context = importlib.import_module("tensorflow.python.eager.context").context
    eager_tensor = importlib.import_module("tensorflow.python.framework.ops").EagerTensor
    kernels = importlib.import_module("tensorflow.python.framework.kernels")
    require(eager_tensor, "backing_device")
    assign = variables.assign_variable_op
    dtypes = {
        kernel.constraint[0].allowed_values.list.type[0]
        for kernel in kernels.get_registered_kernels_for_op(_GUARD).kernel
    }

    def is_on_gpu(tensor: Any) -> bool:
        return isinstance(tensor, eager_tensor) and "/device:GPU:" in tensor.device

    @functools.wraps(assign)
    def assign_variable_op(resource: Any, value: Any, *arguments: Any, **options: Any) -> Any:
        if tf.executing_eagerly() and is_on_gpu(resource) and is_on_gpu(value):
            dtype = value.dtype.as_datatype_enum
            if dtype in dtypes and value.backing_device == resource.device:
                [value] = execute(
                    _GUARD.encode(), 1, [resource, value], ("dtype", dtype), context()
                )
        return assign(resource, value, *arguments, **options)

    variables.assign_variable_op = assign_variable_op
