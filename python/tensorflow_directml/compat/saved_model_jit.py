"""Every TensorFlow: a SavedModel's functions keep the `jit_compile=True` they were saved with.

Drop it from a model that is loaded for our device. One loaded under `tf.device("CPU")` keeps it.
"""

import functools
import importlib
from types import ModuleType
from typing import Any

from .._log import warn_once
from . import placement
from .function_jit import NOTICE

_FLAG = "_XlaMustCompile"


def apply(tf: ModuleType) -> None:
    placement.require_internals(tf)
    loader: Any = importlib.import_module("tensorflow.python.saved_model.function_deserialization")
    original = loader.load_function_def_library

    @functools.wraps(original)
    def load_function_def_library(library: Any, *args: Any, **kwargs: Any) -> Any:
        if placement.runs_on_gpu(tf):
            for function in library.function:
                for owner in (function, *function.node_def):
                    if _FLAG in owner.attr and owner.attr[_FLAG].b:
                        del owner.attr[_FLAG]
                        warn_once(NOTICE)
        return original(library, *args, **kwargs)

    loader.load_function_def_library = load_function_def_library
