"""Where code called from here would run, for the shims."""

import functools
import importlib
from types import ModuleType
from typing import Any, Callable

from .internals import require


def require_internals(tf: ModuleType) -> None:
    require(tf.Graph, "_apply_device_functions")
    require(importlib.import_module("tensorflow.python.eager.context").Context, "device_spec")


def _eager_context() -> Any:
    return importlib.import_module("tensorflow.python.eager.context").context()


def runs_on_gpu(tf: ModuleType) -> bool:
    if not tf.config.get_visible_devices("GPU"):
        return False
    # The innermost tf.device scope that names a type decides, through any functions being traced.
    graph = None if tf.executing_eagerly() else tf.compat.v1.get_default_graph()
    while graph is not None:
        probe = _DeviceProbe()
        graph._apply_device_functions(probe)
        if device_type := tf.DeviceSpec.from_string(probe.device).device_type:
            return bool(device_type == "GPU")
        graph = getattr(graph, "outer_graph", None)
    return _eager_context().device_spec.device_type in (None, "GPU")


def on_host_if_eager(tf: ModuleType, function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, making its tensors on the CPU unless the program has named a device."""

    @functools.wraps(function)
    def run(*arguments: Any, **options: Any) -> Any:
        if not tf.executing_eagerly() or _eager_context().device_name:
            return function(*arguments, **options)
        with tf.device("/CPU:0"):
            return function(*arguments, **options)

    return run


class _DeviceProbe:
    """Enough of an Operation for a graph to assign it a device."""

    def __init__(self) -> None:
        from tensorflow.core.framework.node_def_pb2 import NodeDef

        self.name = self.type = "NoOp"
        self.node_def = NodeDef(name=self.name, op=self.type)
        self.device = ""

    def _set_device(self, device: Any) -> None:
        self.device = device.to_string() if hasattr(device, "to_string") else device or ""

    _set_device_from_string = _set_device
