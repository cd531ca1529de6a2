"""Keras 3: it spares the CPU the convolutions that it lacks only if there is no GPU at all.

It should also under `tf.device("CPU")`, and in every graph, since any may be saved.
"""

from __future__ import annotations

import importlib
import sys
from types import ModuleType
from typing import Any

from .. import placement
from ..internals import keras_module


def apply(keras: ModuleType) -> None:
    tf: Any = importlib.import_module("tensorflow")
    placement.require_internals(tf)
    backend = keras_module(keras, "backend")
    nn = getattr(getattr(backend, "ops", None), "nn", None) or backend.nn
    module: Any = sys.modules[nn.conv.__module__]
    module._cpu_only = lambda: not (tf.executing_eagerly() and placement.runs_on_gpu(tf))
