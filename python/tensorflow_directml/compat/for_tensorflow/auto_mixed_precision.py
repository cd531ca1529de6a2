"""TensorFlow's pass for mixed precision looks for a CUDA GPU, or silently does nothing."""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any

from ..._log import warn_once
from ..runtime_start import before_start

NOTICE = (
    "the auto_mixed_precision graph option does nothing on this GPU, and the graph stays in "
    'float32. Use keras.mixed_precision.set_global_policy("mixed_float16").'
)


def apply(tf: ModuleType) -> None:
    context = importlib.import_module("tensorflow.python.eager.context").Context
    set_options = context.set_optimizer_experimental_options

    def look_at(config: Any) -> None:
        rewrites = config.graph_options.rewrite_options
        if rewrites.auto_mixed_precision == rewrites.ON:
            warn_once(NOTICE)

    @functools.wraps(set_options)
    def set_optimizer_experimental_options(self: Any, options: Any) -> None:
        set_options(self, options)
        if options.get("auto_mixed_precision"):
            warn_once(NOTICE)

    before_start(tf, look_at)
    context.set_optimizer_experimental_options = set_optimizer_experimental_options
