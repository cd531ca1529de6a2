"""pip's TensorFlow 2.19 to 2.21 on Linux: drivers that link LLVM hang or crash as they start.

Those builds load themselves with RTLD_GLOBAL and export an LLVM without symbol versions, which the
driver's own LLVM then calls. They do so only if they can import one module, which the others lack.
"""

import ctypes
import importlib.util
import os
import sys

_FLAGS = "tensorflow.python.pywrap_dlopen_global_flags"


def apply_before_import() -> None:
    if sys.platform == "linux":
        sys.modules.setdefault(_FLAGS, None)  # type: ignore[arg-type]


def undo() -> None:
    """Where the plugin has no device, TensorFlow's symbols are as it meant them to be."""
    if sys.platform != "linux" or sys.modules.get(_FLAGS, True) is not None:
        return
    del sys.modules[_FLAGS]
    library = sys.modules.get("tensorflow.python._pywrap_tensorflow_internal")
    if library and importlib.util.find_spec(_FLAGS):
        ctypes.CDLL(library.__file__, os.RTLD_NOLOAD | os.RTLD_GLOBAL)
