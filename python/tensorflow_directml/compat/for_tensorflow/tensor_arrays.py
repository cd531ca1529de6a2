"""A version 1 TensorArray asks to be on the device of what is written to it.

Here such an array lives on the CPU, so it would draw a recurrent layer's products there. Only
before placement can that request be told from the program's own `tf.device`. And one that is pinned
to the GPU, as CUDA allows, would have no kernel.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

import tensorflow as tf

from .. import session_graphs


def apply(package: ModuleType) -> None:
    session_graphs.edit_with(_untie_array)


def _untie_array(op: Any, edits: session_graphs.Edits) -> None:
    if not _is_of_an_array(op):
        return
    if "_class" in op.node_def.attr:
        edits.set_attribute(op, "_class", None)
    device = tf.DeviceSpec.from_string(op.device)
    if device.device_type == "GPU":
        edits.set_device(op, device.replace(device_type="CPU", device_index=0).to_string())


def _is_of_an_array(op: Any) -> bool:
    while op.type == "Enter" and op.outputs[0].dtype.name == "resource":
        op = op.inputs[0].op
    return bool(op.type.startswith("TensorArray"))
