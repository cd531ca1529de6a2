"""TensorFlow copies each array to the GPU at once, even a whole training set."""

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
_LARGEST_TENSOR_BYTES = (1 << 31) - 1


def apply(tf: ModuleType) -> None:
    constants: Any = importlib.import_module("tensorflow.python.framework.constant_op")
    structure: Any = importlib.import_module("tensorflow.python.data.util.structure")
    require(structure, "normalize_element")
    convert = constants.convert_to_eager_tensor

    def crowds_the_gpu(size: int) -> bool:
        if size < _SMALL_BYTES or not (visible := tf.config.get_visible_devices("GPU")):
            return False
        memory = _native.query(f"memory {visible[0].name.rpartition(':')[2]}")
        return bool(size > min(_LARGEST_TENSOR_BYTES, (memory["budget"] - memory["in_use"]) / 2))

    @functools.wraps(convert)
    def convert_to_eager_tensor(value: Any, ctx: Any, dtype: Any = None) -> Any:
        if isinstance(value, np.ndarray) and not ctx.device_name and crowds_the_gpu(value.nbytes):
            with tf.device("/CPU:0"):
                return convert(value, ctx, dtype)
        return convert(value, ctx, dtype)

    constants.convert_to_eager_tensor = convert_to_eager_tensor
    # A dataset reads its tensors on the host, but would keep the GPU's copies as long as it lives.
    structure.normalize_element = on_host_if_eager(tf, structure.normalize_element)
