"""Takes user names and home paths out of what will be pasted into a bug report."""

from __future__ import annotations

import contextlib
import getpass
import os
import re
import sys
from typing import Any

_SEPARATOR = r"[\\/]+"  # An error message may have doubled its backslashes.
_WHOLE_NAME = r"(?![\w-])"


def redact(value: Any) -> Any:
    """A copy of any JSON value."""
    if isinstance(value, dict):
        return {key: redact(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact(item) for item in value]
    if isinstance(value, str):
        for pattern, replacement in _rules():
            value = re.sub(pattern, replacement, value, flags=re.IGNORECASE)
    return value


def _rules() -> list[tuple[str, str]]:
    rules = []
    for folder, short in ((sys.prefix, "<environment>"), (os.path.expanduser("~"), "~")):
        parts = re.split(_SEPARATOR, folder.rstrip("\\/"))
        if len(parts) > 1:
            rules.append((_SEPARATOR.join(map(re.escape, parts)) + _WHOLE_NAME, short))
    # Anyone's home, such as the Windows one seen from WSL, whose name may have spaces in it.
    rules.append(
        (rf"({_SEPARATOR}(?:home|Users){_SEPARATOR})(?:[^\\/:]+(?=[\\/])|\S+)", r"\1<user>")
    )
    # Only in a path: a user may be called intel, or gpu.
    with contextlib.suppress(KeyError, OSError, ImportError):
        rules.append((rf"(?<=[\\/]){re.escape(getpass.getuser())}{_WHOLE_NAME}(?!:\d)", "<user>"))
    return rules
