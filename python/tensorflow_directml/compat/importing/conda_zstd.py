"""conda-forge's TensorFlow (seen in 2.19): Mesa's drivers crash as they read their shader cache.

That build exports a zstd of its own and also loads libzstd, whose calls to itself then reach the
other version. Loaded before TensorFlow, libzstd binds to itself.
"""

import contextlib
import ctypes
import os
import sys


def apply_before_import() -> None:
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # Only conda's environments have one.
            ctypes.CDLL(os.path.join(sys.base_prefix, "lib", "libzstd.so.1"))
