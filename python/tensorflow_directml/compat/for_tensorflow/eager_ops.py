"""TensorFlow wraps each eager op in a function, and all of those share one rendezvous.

On a GPU, some send an input through it. Two threads that run the same op then get each other's
inputs, and one thread's error can end the other's op.
"""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any


def apply(tf: ModuleType) -> None:
    native: Any = importlib.import_module("tensorflow.python.pywrap_tfe")
    set_wrapping = native.TFE_ContextOptionsSetRunEagerOpAsFunction

    def wrap_only_without_a_gpu(options: Any, wraps: bool) -> None:
        set_wrapping(options, wraps and not tf.config.get_visible_devices("GPU"))

    native.TFE_ContextOptionsSetRunEagerOpAsFunction = wrap_only_without_a_gpu
