"""The plugin's private, process-wide settings, which force paths that an adapter would not take.

`features` passes the device off as another. It is words with commas between them:

- `no_sixteen_bit`, `no_subgroups`, `no_matrices`, `no_integer_dot` and `no_float64` take a feature
  away, and `bare` takes them all.
- `no_compiler` is a back end that cannot make shaders at run time, as on WSL.
- `hardware` takes the plans for a real GPU. `amd`, `intel` and `nvidia` take that vendor's.
"""

import contextlib
import os
import sys

from tensorflow_directml._native import library, query

ON_DIRECT3D = sys.platform == "win32" or "tests.windows.passes" in sys.modules
ON_WSL = ON_DIRECT3D and sys.platform != "win32"
# Forcing a shader passes DirectML by.
GEMM_VARIANTS = ("direct", "tiled", "directml" if ON_DIRECT3D else "matrix")
_in_force = {}


@contextlib.contextmanager
def override(name, value):
    _in_force[name] = str(value)
    library().tfdml_override(name.encode(), str(value).encode())
    try:
        yield
    finally:
        _in_force.pop(name, None)
        library().tfdml_override(name.encode(), b"")


def forced_gemm(variant):
    """What DirectML or the matrix units cannot take goes to the adapter's plain shader."""
    if variant == "directml":
        return override("directml", 1)
    return override("matrix_units", 1) if variant == "matrix" else override("gemm", variant)


def has_matrix_units():
    """As the device now passes for."""
    return query("matrix_units")[0]["in_use"]


def has_float64():
    """As the device now passes for."""
    words = f"{os.environ.get('TFDML_TEST_FEATURES')},{_in_force.get('features')}".split(",")
    [adapter] = [each for each in query("adapters") if each["device"] == 0]
    return adapter["features"]["float64"] and not {"bare", "no_float64"} & set(words)


def matrix_dispatches():
    return query("stats")["matrix_dispatches"]


def no_fallback():
    """Makes an error of every use of the host fallback but int32 arithmetic, which is on shapes."""
    return override("fallback", "error")


def small_buffers():
    """A tensor of more than 8 KiB then spans buffers, as one of 2 GiB otherwise does."""
    return override("largest_buffer", 8192)


def has_small_buffers():
    return "largest_buffer" in _in_force


def no_fallback_unless_cut():
    """With --small-buffers, an op that cannot be cut may fall back."""
    return contextlib.nullcontext() if has_small_buffers() else no_fallback()
