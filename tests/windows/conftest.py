import ctypes
import sys

# These need the helpers that `nox -s windows` builds, and its passes.
if "tests.windows.passes" not in sys.modules:
    collect_ignore_glob = ["test_*.py"]
elif not hasattr(ctypes.CDLL("d3d12.dll"), "rig_faults"):
    collect_ignore = ["test_device_faults.py", "test_vulkan.py"]
