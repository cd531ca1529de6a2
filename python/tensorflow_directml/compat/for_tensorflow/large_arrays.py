"""TensorFlow copies each array to the GPU at once, even a whole training set.

One that is left on the host, it copies for any op that reads it.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any

import numpy as np

from ... import _native
from ..internals import require
from ..placement import on_host_if_eager

_SMALL_BYTES = 1 << 20
_MARK = "_tfdml_stays_on_host"


def apply(tf: ModuleType) -> None:
    constants: Any = importlib.import_module("tensorflow.python.framework.constant_op")
    structure: Any = importlib.import_module("tensorflow.python.data.util.structure")
    require(structure, "normalize_element")
    native: Any = importlib.import_module("tensorflow.python.pywrap_tfe")
    require(native, "TFE_Py_FastPathExecute", "TFE_Py_Execute")
    convert, eager_tensor = constants.convert_to_eager_tensor, tf.__internal__.EagerTensor
    context = importlib.import_module("tensorflow.python.eager.context").context

    def crowds_the_gpu(size: int) -> bool:
        if size < _SMALL_BYTES or not (visible := tf.config.get_visible_devices("GPU")):
            return False
        memory = _native.query(f"memory {visible[0].name.rpartition(':')[2]}")
        return bool(size > (memory["budget"] - memory["in_use"]) / 2)

    def holds_one(arguments: Any) -> bool:
        return any(
            holds_one(each)
            if type(each) in (list, tuple)
            else type(each) is eager_tensor and _MARK in vars(each)
            for each in arguments
        )

    def marked(results: Any) -> Any:
        for each in tf.nest.flatten(results):
            is_plain = type(each) is eager_tensor and each.dtype.is_numpy_compatible
            if is_plain and crowds_the_gpu(each._num_elements() * each.dtype.size):
                setattr(each, _MARK, True)
        return results

    @functools.cache
    def keep_their_ops_on_host() -> None:
        """Only once there is such a tensor, as it slows every eager op a little."""
        fast, slow = native.TFE_Py_FastPathExecute, native.TFE_Py_Execute

        def execute_fast(*arguments: Any) -> Any:
            if not holds_one(arguments) or context().device_name:
                return fast(*arguments)
            with tf.device("/CPU:0"):
                return marked(fast(*arguments))

        def execute(handle: Any, device: str, name: Any, inputs: Any, *rest: Any) -> Any:
            if device or type(name) is str or not holds_one(inputs):  # A function's name is str.
                return slow(handle, device, name, inputs, *rest)
            return marked(slow(handle, "/device:CPU:0", name, inputs, *rest))

        native.TFE_Py_FastPathExecute, native.TFE_Py_Execute = execute_fast, execute

    @functools.wraps(convert)
    def convert_to_eager_tensor(value: Any, ctx: Any, dtype: Any = None) -> Any:
        if isinstance(value, np.ndarray) and not ctx.device_name and crowds_the_gpu(value.nbytes):
            keep_their_ops_on_host()
            with tf.device("/CPU:0"):
                return marked(convert(value, ctx, dtype))
        return convert(value, ctx, dtype)

    constants.convert_to_eager_tensor = convert_to_eager_tensor
    # A dataset reads its tensors on the host, but would keep the GPU's copies as long as it lives.
    structure.normalize_element = on_host_if_eager(tf, structure.normalize_element)
