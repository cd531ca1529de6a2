"""Finds what to leave out, where a graphics driver crashes the process or hangs it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from .child import Job
from .listing import is_left_out
from .outcome import CommandError

_PATIENCE_SECONDS = 60
_MOST_ADAPTERS = 4


def find() -> dict[str, str] | None:
    """The culprit, and a variable that gets round it. One that leaves a GPU is preferred."""
    without_gpu = None
    for culprit, name, value in _suspects():
        try:
            parts = list(Job("probes.library", variables={name: value}, timeout=_PATIENCE_SECONDS))
        except CommandError:
            continue
        adapters: list[Any] = next(each["adapters"] for each in parts if "adapters" in each)
        others = " or ".join(each["name"] for each in adapters if is_left_out(each))
        found = {"culprit": culprit or f"the driver of {others}", "assignment": f"{name}={value}"}
        if any(each["device"] is not None for each in adapters):
            return found
        if name == "VK_LOADER_DRIVERS_DISABLE":
            without_gpu = without_gpu or found
    return without_gpu


def _suspects() -> Iterator[tuple[str, str, str]]:
    """From the least that a user would lose."""
    yield "the driver's support for matrix units", "TF_DIRECTML_MATRIX_UNITS", "0"
    # Vulkan's loader names each driver's manifest before it loads any.
    job = Job("probes.library", variables={"VK_LOADER_DEBUG": "driver"}, timeout=_PATIENCE_SECONDS)
    with contextlib.suppress(CommandError):
        list(job)
    manifests = re.findall(r"[^\\/\s]+\.json", "\n".join(job.log))
    for manifest in dict.fromkeys(manifests):
        yield f"the Vulkan driver of {manifest}", "VK_LOADER_DRIVERS_DISABLE", manifest
    for index in range(_MOST_ADAPTERS):
        yield "", "DML_VISIBLE_DEVICES", str(index)
