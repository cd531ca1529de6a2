"""Keras 2 and tf-keras: beside a GPU they trace other graphs, for cuDNN's and XLA's sake.

The modules that do so are shown no GPU, so they trace, and save, what they would on the CPU.
"""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any

from ..internals import keras_module, replace

# The second is where 2.10 and 2.11 have the optimizers, and 2.10 has no other.
_OPTIMIZERS = ("optimizers.optimizer", "optimizers.optimizer_experimental.optimizer")


class _View:
    """A module, with some of its names replaced."""

    def __init__(self, module: Any, **names: Any) -> None:
        vars(self).update(names, _module=module)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)


def apply(keras: ModuleType) -> None:
    modules = [
        keras_module(keras, f"layers.rnn.{name}") for name in ("lstm", "gru", "legacy_cells")
    ]
    is_early = keras.__version__.startswith(("2.10.", "2.11."))
    modules.append(keras_module(keras, _OPTIMIZERS[is_early]))
    tf: Any = importlib.import_module("tensorflow.compat.v2")

    def only_cpus(listing: Any) -> Any:
        return lambda kind=None: [each for each in listing(kind) if each.device_type != "GPU"]

    config = _View(
        tf.config,
        list_logical_devices=only_cpus(tf.config.list_logical_devices),
        list_physical_devices=only_cpus(tf.config.list_physical_devices),
    )
    replace(
        keras_module(keras, "layers.rnn.gru_lstm_utils"), "get_context_device_type", lambda: None
    )
    replace(keras_module(keras, "backend"), "_has_nchw_support", lambda: False)
    for module in modules:
        replace(module, "tf", _View(tf, config=config))
