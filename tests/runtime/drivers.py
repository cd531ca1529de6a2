"""Environment variables that choose which Vulkan drivers a child process finds."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

vulkan_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs lavapipe")


def lavapipes(count, folder):
    """The only adapters are `count` copies of lavapipe."""
    source = Path(os.environ["VK_ADD_DRIVER_FILES"].split(os.pathsep)[0])
    manifest = json.loads(source.read_text())
    library = source.parent / manifest["ICD"]["library_path"]
    files = [folder / f"lavapipe{index}.json" for index in range(count)]
    for file in files:
        # The loader lists a library once. The copies share what the original has loaded.
        path = library if file == files[0] else shutil.copy(library, file.with_suffix(".so"))
        manifest["ICD"]["library_path"] = str(path)
        file.write_text(json.dumps(manifest))
    listed = os.pathsep.join(map(str, files)) or str(folder / "missing.json")
    return {"VK_DRIVER_FILES": listed, "VK_ADD_DRIVER_FILES": None}
