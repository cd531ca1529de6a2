"""Every TensorFlow: a function that was traced for XLA on the CPU can still meet the GPU.

It may be called there, or be given variables that live there. The plugin's graph pass then takes
XLA away, but sees only calls within a graph. So an eager call gets a graph around it.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

from . import placement
from .internals import require


def apply(tf: ModuleType) -> None:
    placement.require_internals(tf)
    concrete = next(
        each
        for each in tf.types.experimental.ConcreteFunction.__subclasses__()
        if "_call_flat" in vars(each)
    )
    require(concrete, "function_def")
    call_flat = concrete._call_flat

    def meets_gpu(tensors: list[Any]) -> bool:
        handles = (each for each in tensors if getattr(each, "dtype", None) == tf.resource)
        return placement.runs_on_gpu(tf) or any("GPU" in each.device for each in handles)

    @functools.wraps(call_flat)
    def _call_flat(self: Any, given: Any, captured_inputs: Any, *rest: Any, **options: Any) -> Any:
        if (
            self._attrs.get("_XlaMustCompile") in (None, False)
            or not tf.executing_eagerly()
            or tf.config.functions_run_eagerly()
            or not meets_gpu([*given, *captured_inputs])
        ):
            return call_flat(self, given, captured_inputs, *rest, **options)
        if "_tfdml_caller" not in vars(self):
            self._tfdml_caller = tf.function(functools.partial(call_flat, self), autograph=False)
        return self._tfdml_caller(list(given), list(captured_inputs))

    concrete._call_flat = _call_flat
