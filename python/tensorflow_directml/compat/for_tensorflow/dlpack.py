"""DLPack calls the memory of any GPU CUDA's, both going out and coming in."""

from __future__ import annotations

import ctypes
import functools
import importlib
from types import ModuleType
from typing import Any

_CPU = 1
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Head(ctypes.Structure):
    """How a DLTensor begins."""

    _fields_ = (("data", ctypes.c_void_p), ("device_type", ctypes.c_int32))


def apply(tf: ModuleType) -> None:
    native: Any = importlib.import_module("tensorflow.python.pywrap_tfe")
    export, adopt = native.TFE_ToDlpackCapsule, native.TFE_FromDlpackCapsule
    device_of = getattr(native, "TFE_DlpackDevice", None)

    def is_on_gpu(tensor: Any) -> bool:
        return "GPU" in getattr(tensor, "device", "") or "GPU" in getattr(
            tensor, "backing_device", ""
        )

    @functools.wraps(export)
    def export_from_host(tensor: Any) -> Any:
        if is_on_gpu(tensor):
            with tf.device("/CPU:0"):
                tensor = tf.identity(tensor)
        return export(tensor)

    @functools.wraps(adopt)
    def adopt_from_host(capsule: Any, *arguments: Any) -> Any:
        try:
            device_type = _Head.from_address(_pointer_of(capsule, b"dltensor")).device_type
        except ValueError:
            device_type = _CPU  # TensorFlow says what is wrong with it.
        if device_type != _CPU:
            raise tf.errors.InvalidArgumentError(
                None, None, "this GPU cannot share memory through DLPack: copy it to the host first"
            )
        return adopt(capsule, *arguments)

    native.TFE_ToDlpackCapsule, native.TFE_FromDlpackCapsule = export_from_host, adopt_from_host
    if device_of:
        native.TFE_DlpackDevice = lambda each: (_CPU, 0) if is_on_gpu(each) else device_of(each)
