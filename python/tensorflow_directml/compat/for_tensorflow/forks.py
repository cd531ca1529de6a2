"""A forked child would use its parent's GPU, or wait for threads it lacks."""

from __future__ import annotations

import importlib
import os
from types import ModuleType
from typing import Any, NoReturn

from ..._log import warn_once
from ..internals import require

_CURE = 'start it with multiprocessing\'s "spawn" method'


def apply(tf: ModuleType) -> None:
    if not hasattr(os, "register_at_fork"):
        return
    contexts = importlib.import_module("tensorflow.python.eager.context")
    require(contexts.Context, "_set_device", "ensure_initialized")
    require(contexts, "context_safe")

    def in_child() -> None:
        context = contexts.context_safe() or contexts.context()
        if context._initialized:
            _stay_on_cpu(tf, context)
        else:
            _hide_gpus(context)

    os.register_at_fork(after_in_child=in_child)


def _stay_on_cpu(tf: ModuleType, context: Any) -> None:
    def refuse(*_: object) -> NoReturn:
        raise tf.errors.FailedPreconditionError(
            None,
            None,
            "TensorFlow cannot run a tf.function after a fork, which does not copy its threads. "
            f"Use eager ops in the child, or {_CURE}",
        )

    cpu = tf.DeviceSpec.from_string("/job:localhost/replica:0/task:0/device:CPU:0")
    context._set_device(cpu.to_string(), cpu)
    context.call_function = refuse


def _hide_gpus(context: Any) -> None:
    """The driver was loaded by the parent, and may share its state with it."""

    def ensure_initialized() -> None:
        vars(context).pop("ensure_initialized", None)
        if not context.get_visible_devices("GPU"):
            warn_once(f"a forked process runs on the CPU. For the GPU, {_CURE}")
        context.ensure_initialized()

    if context.get_visible_devices("GPU"):
        context.set_visible_devices([], "GPU")
        context.ensure_initialized = ensure_initialized
