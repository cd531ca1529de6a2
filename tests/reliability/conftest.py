import sys

# These tests fork, and work through a Vulkan layer.
collect_ignore_glob = [] if sys.platform == "linux" else ["*.py"]
