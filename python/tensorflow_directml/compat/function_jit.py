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
from . import placement
from .internals import require

NOTICE = "XLA cannot compile for this GPU, so jit_compile=True runs without it."

_lock = threading.Lock()


def apply(tf: ModuleType) -> None:
    sample = tf.function(lambda: None, jit_compile=True)
    require(sample, "_jit_compile", "_python_function", "_clone")
    placement.require_internals(tf)

    def redirect(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def wrapper(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            if self._jit_compile or "_tfdml_variants" in self.__dict__:
                is_kept = placement.is_exporting() and _is_keras_detail(self._python_function)
                self = _variant(self, xla=is_kept or not placement.runs_on_gpu(tf))
            return method(self, *args, **kwargs)

        return wrapper

    def experimental_get_compiler_ir(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self._jit_compile or "_tfdml_variants" in self.__dict__:
            self = _variant(self, xla=True)
        with tf.device("/CPU:0"):
            describe = get_compiler_ir(self, *args, **kwargs)

        def describe_for_cpu(*arguments: Any, **options: Any) -> Any:
            with tf.device("/CPU:0"):
                return describe(*arguments, **options)

        return describe_for_cpu

    function = type(sample)
    get_compiler_ir = function.experimental_get_compiler_ir
    function.experimental_get_compiler_ir = functools.wraps(get_compiler_ir)(
        experimental_get_compiler_ir
    )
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
        warn_once(NOTICE)
    return variants[xla] or function


def _is_keras_detail(python_function: object) -> bool:
    """Whether Keras asked for XLA of its own accord, not for `compile(jit_compile=True)`."""
    module = getattr(python_function, "__module__", None) or ""
    return module.startswith(("keras.", "tf_keras.")) and ".train" not in module
