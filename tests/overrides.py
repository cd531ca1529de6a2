"""The plugin's private, process-wide settings, which force paths that an adapter would not take."""

import contextlib
import sys

from tensorflow_directml._native import library

# Forcing a shader passes DirectML by. "directml" forces nothing.
GEMM_VARIANTS = ("direct", "tiled", *(["directml"] if sys.platform == "win32" else []))


@contextlib.contextmanager
def override(name, value):
    library().tfdml_override(name.encode(), str(value).encode())
    try:
        yield
    finally:
        library().tfdml_override(name.encode(), b"")


def no_fallback():
    """Makes an error of every use of the host fallback but int32 arithmetic, which is on shapes."""
    return override("fallback", "error")
