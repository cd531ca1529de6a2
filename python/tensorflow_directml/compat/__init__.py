"""Shims that stop TensorFlow and Keras from taking every device named GPU for a CUDA one.

Private. Each shim is a module with `apply(package)`, which raises if the package is not as it
expects, before it has changed anything.
"""

from __future__ import annotations

import importlib
import sys
from types import ModuleType

from .. import _native
from .._log import warn_once
from . import local_symbols

_SHIMS = {
    "tensorflow": (
        "layout_check",
        "function_jit",
        "ctc",
        "dlpack",
        "device_details",
        "memory",
        "listed_memory",
        "logical_devices",
        "shutdown",
        "late_errors",
        "forks",
        "large_arrays",
        "float64",
        "tensor_arrays",
        "eager_conditions",
        "float8_graphs",
        "eager_assignments",
        "session_variables",
        "no_nccl",
    ),
    "keras3": (
        "keras3_auto_jit",
        "keras3_rnn",
        "keras3_fused_rnn",
        "keras3_convolutions",
        "keras3_errors",
    ),
    "keras2": ("keras2_gpu_paths", "keras2_mixed_precision", "keras2_arrays"),
}

# The modules themselves, because keras.config.set_backend imports Keras afresh.
_adapted: dict[str, ModuleType] = {}


def apply_shims() -> None:
    """Adapts the packages imported since the last call, if TensorFlow can have our devices."""
    if "tensorflow" not in sys.modules:
        return
    if not _native.query("state")["registered"]:
        return local_symbols.undo()
    for name in ("tensorflow", "keras", "tf_keras"):
        package = sys.modules.get(name)
        if package is not None and _adapted.get(name) is not package:
            _adapted[name] = package
            for shim in _shims_for(package):
                _apply(shim, package)


def _shims_for(package: ModuleType) -> tuple[str, ...]:
    if package.__name__ == "tensorflow":
        return _SHIMS["tensorflow"]
    if not hasattr(package, "ops"):  # keras.ops came with Keras 3.
        return _SHIMS["keras2"]
    return _SHIMS["keras3"] if package.backend.backend() == "tensorflow" else ()


def _apply(shim: str, package: ModuleType) -> None:
    try:
        importlib.import_module(f"{__name__}.{shim}").apply(package)
    except Exception as error:
        version = getattr(package, "__version__", "of unknown version")
        warn_once(
            f"the {shim} shim does not fit {package.__name__} {version} and was left out "
            f"({error}). If a model fails on the GPU, upgrade tensorflow-directml."
        )
