"""The native helpers that CMakeLists.txt builds."""

import ctypes
import functools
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
            *("answer_wrongly", "decline", "dispatches_until_removal"),
        )
    ]

    @property
    def dispatches(self):
        return self.matmuls + self.convolutions + self.transposed_convolutions


@functools.cache
def double():
    """The controls of the DirectML double in this process."""
    function = ctypes.CDLL(str(DOUBLE)).double_controls
    function.restype = ctypes.POINTER(Controls)
    return function().contents
