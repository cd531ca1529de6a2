"""Asked to split a plugin's GPU into logical ones, it gives one in silence.

2.22 does not pass the request on to the code that would meet it. 2.18 lacks that code.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any

from ..table import numbers

_FIRST_TO_SPLIT = "2.22"


def apply(tf: ModuleType) -> None:
    context = importlib.import_module("tensorflow.python.eager.context").Context
    configure = context.set_logical_device_configuration
    options_for_plugins = getattr(context, "_compute_pluggable_device_options", None)

    @functools.wraps(configure)
    def refuse_to_split(self: Any, dev: Any, virtual_devices: Any) -> None:
        if dev.device_type == "GPU" and len(virtual_devices) > 1:
            raise RuntimeError(f"only TensorFlow {_FIRST_TO_SPLIT} and later can split this GPU")
        configure(self, dev, virtual_devices)

    def with_splits(self: Any) -> Any:
        assert options_for_plugins
        options = options_for_plugins(self)
        splits = self._compute_gpu_options().experimental.virtual_devices
        if any(len(each.memory_limit_mb) > 1 for each in splits):
            options.experimental.virtual_devices.extend(splits)
        return options

    if numbers(tf.__version__) < numbers(_FIRST_TO_SPLIT):
        context.set_logical_device_configuration = refuse_to_split
    elif options_for_plugins:
        context._compute_pluggable_device_options = with_splits
