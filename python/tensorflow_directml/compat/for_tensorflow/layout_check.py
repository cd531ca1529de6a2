"""Builds without the variable API: the plugin must try what it knows of their private layouts.

That takes a context, so it is done at the last moment before the program's first one is made, when
the GPU can still be withdrawn. plugin/tf/layouts/checks.h says why it cannot be sooner.
"""

from __future__ import annotations

import ctypes
import importlib
from types import ModuleType
from typing import Any

from ... import _native
from ..internals import require
from ..runtime_start import before_start


def apply(tf: ModuleType) -> None:
    if _native.query("has_variable_api"):
        return
    context = importlib.import_module("tensorflow.python.eager.context").context
    require(context(), "reinitialize_physical_devices")
    check_samples = _native.library().tfdml_check_samples
    check_samples.restype = ctypes.c_bool

    def check(config: Any) -> None:
        if not check_samples(config.intra_op_parallelism_threads):
            context().reinitialize_physical_devices()

    before_start(tf, check)
