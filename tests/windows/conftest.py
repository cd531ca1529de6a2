import ctypes
import sys

from tests.windows.helpers import HELPERS

# `nox -s windows` builds the helpers, and runs these on Windows or under Wine.
if sys.platform != "win32" or not HELPERS.is_dir():
    collect_ignore_glob = ["test_*.py"]
elif not hasattr(ctypes.CDLL("d3d12.dll"), "rig_faults"):
    collect_ignore = ["test_device_faults.py"]
