"""Every TensorFlow: `tf.function(jit_compile=True)` fails on a device that XLA does not know.

Programs ask for it, and every Keras hard-codes it in places (grouped convolution, float16 means,
optimizers). Such a function runs without XLA on our device, and with XLA on the CPU.
"""

from __future__ import annotations

import functools
import threading
from types import ModuleType
from typing import Any, Callable

from .._log import warn_once
from .internals import require

_lock = threading.Lock()


def apply(tf: ModuleType) -> None:
    sample = tf.function(lambda: None, jit_compile=True)
    require(sample, "_jit_compile", "_python_function", "_clone")
    require(tf.Graph, "_apply_device_functions")
    from tensorflow.python.eager.context import context

    def redirect(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def wrapper(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            if self._jit_compile or "_tfdml_variants" in self.__dict__:
                self = _variant(self, xla=not _runs_on_gpu(tf, context()))
            return method(self, *args, **kwargs)

        return wrapper

    function = type(sample)
    function.__call__, function.get_concrete_function = (
        redirect(function.__call__),
        redirect(function.get_concrete_function),
    )


def _variant(function: Any, xla: bool) -> Any:
    """The function to run in place of one that asked for XLA.

    A function's traces keep the flag they were made with. So its first use decides its own flag,
    which keeps its traces where SavedModel looks for them, and the other kind of use gets a clone.
    """
    with _lock:
        variants = function.__dict__.get("_tfdml_variants")
        if variants is None:
            variants = function._tfdml_variants = {xla: None}
            function._jit_compile = xla or None
        elif xla not in variants:
            clone = variants[xla] = function._clone(function._python_function)
            clone._jit_compile = xla or None
        else:
            return variants[xla] or function
    if not xla and not _is_keras_detail(function._python_function):
        warn_once("XLA cannot compile for this GPU, so jit_compile=True runs without it.")
    return variants[xla] or function


def _is_keras_detail(python_function: object) -> bool:
    """Whether Keras asked for XLA of its own accord, not for `compile(jit_compile=True)`."""
    module = getattr(python_function, "__module__", None) or ""
    return module.startswith(("keras.", "tf_keras.")) and ".train" not in module


def _runs_on_gpu(tf: ModuleType, context: Any) -> bool:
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
    return context.device_spec.device_type in (None, "GPU")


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
