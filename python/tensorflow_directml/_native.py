"""Finds the plugin library and asks it questions."""

from __future__ import annotations

import ctypes
import functools
import json
import sys
from pathlib import Path
from typing import Any

LIBRARY_NAME = "tfdml.dll" if sys.platform == "win32" else "libtfdml.so"


def library_path() -> Path:
    # It lies beside this package, except in an editable install.
    for folder in (str(Path(__file__).parent.parent), *sys.path):
        path = Path(folder, "tensorflow-plugins", LIBRARY_NAME)
        if path.is_file():
            return path.absolute()
    raise RuntimeError(
        f"tensorflow-plugins/{LIBRARY_NAME} is missing from site-packages: "
        "install tensorflow-directml again"
    )


@functools.lru_cache(maxsize=1)
def library() -> ctypes.CDLL:
    """The same copy that TensorFlow has loaded, or will load."""
    path = library_path()
    try:
        loaded = ctypes.CDLL(str(path))
    except OSError as error:
        raise RuntimeError(f"cannot load {path}: {error}") from error
    loaded.tfdml_query.argtypes = [ctypes.c_char_p]
    loaded.tfdml_query.restype = ctypes.c_char_p
    loaded.tfdml_empty_cache.argtypes = []
    loaded.tfdml_empty_cache.restype = None
    return loaded


def query(topic: str) -> Any:
    # Drivers choose their adapters' names, in any encoding.
    answer = json.loads(library().tfdml_query(topic.encode()).decode(errors="replace"))
    if isinstance(answer, dict) and "error" in answer:
        raise RuntimeError(answer["error"])
    return answer
