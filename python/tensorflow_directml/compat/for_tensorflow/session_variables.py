"""TensorFlow 2.20 and 2.21 on Windows: a plugin cannot find a session's variable from its handle.

Such variables live on the CPU, which updates them. The rest of the graph stays on the GPU.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from ... import _native
from .. import session_graphs


def apply(tf: ModuleType) -> None:
    if _native.query("finds_variables_by_name"):
        return

    def keep_on_cpu(op: Any, edits: session_graphs.Edits) -> None:
        if op.type == "VarHandleOp":
            asked = tf.DeviceSpec.from_string(op.device)
            edits.set_device(op, asked.replace(device_type="CPU", device_index=0))
        # It would tie an initializer, which may be pinned to the GPU, to its variable.
        if any(_names_a_variable(op.graph, group) for group in op.colocation_groups()):
            edits.set_attribute(op, "_class", None)

    session_graphs.edit_with(keep_on_cpu)


def _names_a_variable(graph: Any, group: bytes) -> bool:
    try:
        op = graph.get_operation_by_name(group.decode().removeprefix("loc:@"))
    except KeyError:  # A group may outlive the op that it was named after.
        return False
    return bool(op.type == "VarHandleOp")
