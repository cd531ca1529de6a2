"""Every TensorFlow: it tells a kernel nothing of the thread that called its graph.

An error that the GPU finds after a call has returned belongs to that thread. Without this shim the
plugin waits for the GPU at every check instead. plugin/runtime/verdicts.h has the design.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any, Callable

from .. import _native
from .internals import require


def apply(tf: ModuleType) -> None:
    context = importlib.import_module("tensorflow.python.eager.context").Context
    session = importlib.import_module("tensorflow.python.client.session").BaseSession
    tensor = importlib.import_module("tensorflow.python.framework.ops")._EagerTensorBase
    if not hasattr(context, "call_function"):
        return  # So old a TensorFlow could not survive a late error anyway.
    require(session, "_call_tf_sessionrun", "_Callable")
    read = tensor._numpy
    library = _native.library()

    def raise_late_error() -> None:
        if message := library.tfdml_take_error():
            raise tf.errors.InvalidArgumentError(None, None, message.decode(errors="replace"))

    def announced(run: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(run)
        def call(*arguments: Any, **options: Any) -> Any:
            try:
                library.tfdml_enter_call()
                result = run(*arguments, **options)
            finally:
                library.tfdml_leave_call()
            raise_late_error()
            return result

        return call

    @functools.wraps(read)
    def _numpy(self: Any) -> Any:
        value = read(self)
        raise_late_error()
        return value

    context.call_function = announced(context.call_function)
    session._call_tf_sessionrun = announced(session._call_tf_sessionrun)
    session._Callable.__call__ = announced(session._Callable.__call__)
    tensor._numpy = _numpy
