"""Keras 3: it spares the CPU the convolutions that it lacks only if there is no GPU at all.

It should also under `tf.device("CPU")`, and in what it exports.
"""

from __future__ import annotations

import functools
import importlib
import sys
from types import ModuleType
from typing import Any

from . import placement
from .internals import keras_module, require


def apply(keras: ModuleType) -> None:
    tf: Any = importlib.import_module("tensorflow")
    backend = keras_module(keras, "backend")
    nn = getattr(getattr(backend, "ops", None), "nn", None) or backend.nn
    convolve = nn.conv
    archive = type(keras.export.ExportArchive())
    require(archive, "write_out", "add_endpoint")

    @functools.wraps(convolve)
    def conv(inputs: Any, kernel: Any, *arguments: Any, **options: Any) -> Any:
        # XLA, which grouped convolutions need on the CPU, cannot read a variable of the GPU's.
        if not placement.runs_on_gpu(tf):
            kernel = tf.convert_to_tensor(keras.ops.convert_to_tensor(kernel))
        return convolve(inputs, kernel, *arguments, **options)

    nn.conv = conv
    own_module: Any = sys.modules[convolve.__module__]
    own_module._cpu_only = lambda: placement.is_exporting() or not placement.runs_on_gpu(tf)
    for owner, name in (
        (keras.Model, "export"),
        (archive, "write_out"),
        (archive, "add_endpoint"),
        (tf.saved_model, "save"),
    ):
        setattr(owner, name, placement.exporting(getattr(owner, name)))
