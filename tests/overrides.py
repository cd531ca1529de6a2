"""The plugin's private, process-wide settings, which force paths that an adapter would not take."""

import contextlib

from tensorflow_directml._native import library

GEMM_VARIANTS = ("direct", "tiled")


@contextlib.contextmanager
def override(name, value):
    library().tfdml_override(name.encode(), str(value).encode())
    try:
        yield
    finally:
        library().tfdml_override(name.encode(), b"")
