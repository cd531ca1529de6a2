"""TensorFlow leaves the device working while the process takes the driver apart."""

import ctypes
from types import ModuleType

from ... import _native


def apply(tf: ModuleType) -> None:
    # Later than every `atexit` function, which may use the GPU, and earlier than C's destructors.
    ctypes.pythonapi.Py_AtExit(_native.library().tfdml_close)
