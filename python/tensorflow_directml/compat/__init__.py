"""Shims that stop TensorFlow and Keras from taking every device named GPU for a CUDA one.

Private. shims.py lists them. Each raises if its package is not as it expects, before it has changed
anything.
"""

from __future__ import annotations

import importlib
import sys
from types import ModuleType

from .. import _native
from .._log import warn_once
from . import shims
from .importing import local_symbols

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
                if not shim.versions or package.__version__ in shim.versions:
                    _apply(shim.module, package)


def _shims_for(package: ModuleType) -> tuple[shims.Shim, ...]:
    if package.__name__ == "tensorflow":
        return shims.TENSORFLOW
    if not hasattr(package, "ops"):  # keras.ops came with Keras 3.
        return shims.KERAS_2
    return shims.KERAS_3 if package.backend.backend() == "tensorflow" else ()


def _apply(shim: str, package: ModuleType) -> None:
    try:
        importlib.import_module(f"{__name__}.{shim}").apply(package)
    except Exception as error:
        version = getattr(package, "__version__", "of unknown version")
        warn_once(
            f"the {shim.rpartition('.')[2]} shim does not fit {package.__name__} {version} "
            f"and was left out ({error}). If a model fails on the GPU, upgrade tensorflow-directml."
        )
