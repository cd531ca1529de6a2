"""The native helpers that CMakeLists.txt builds."""

import ctypes
import functools
import struct
from pathlib import Path

HELPERS = Path(__file__).resolve().parents[2] / "build/windows/helpers/bin"
DOUBLE = HELPERS / "DirectML.dll"


class Controls(ctypes.Structure):
    """The counters and switches of directml_double/double.h."""

    _fields_ = [
        (name, ctypes.c_longlong)
        for name in (
            *("matmuls", "convolutions", "transposed_convolutions"),
            *("compilations", "live_operators", "largest_output", "misuses"),
            *("biased", "rectified", "in_half_precision"),
            *("wrong_from", "sums_in_float16", "rectifies_nan"),
            *("decline", "dispatches_until_removal"),
        )
    ]

    @property
    def dispatches(self):
        return self.matmuls + self.convolutions + self.transposed_convolutions


def copy_of_double(folder, version):
    """One that passes for a release of DirectML."""
    image = bytearray(DOUBLE.read_bytes())
    major, minor, patch = version
    fixed_file_info = image.rindex(struct.pack("<I", 0xFEEF04BD))
    struct.pack_into("<4H", image, fixed_file_info + 8, minor, major, 0, patch)
    (folder / DOUBLE.name).write_bytes(image)
    return str(folder)


@functools.cache
def double():
    """The controls of the DirectML double in this process."""
    function = ctypes.CDLL(str(DOUBLE)).double_controls
    function.restype = ctypes.POINTER(Controls)
    return function().contents
