"""Why WSL has no GPU. Its GPUs are reached through Direct3D 12, with Windows' driver."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..compat.version_check import Problem
from .child import Job
from .listing import is_left_out
from .outcome import CommandError

ROOT = Path("/")
INSTALL_DRIVER = (
    "in Windows, install the newest driver from the GPU's maker (WSL needs WDDM 2.9 or later), "
    "then run: wsl --shutdown. Install no graphics driver inside WSL"
)
_UPDATE = "in Windows, run: wsl --update, and then: wsl --shutdown"
_SHARE = "start the container with: --device=/dev/dxg -v /usr/lib/wsl:/usr/lib/wsl"
_FULL_BUILD = (
    "install a released wheel or conda package. To build one, run in a checkout: "
    "./pixiw run nox -s build"
)
_PATIENCE_SECONDS = 300


def version() -> int:
    """Zero outside WSL."""
    try:
        kernel = (ROOT / "proc/sys/kernel/osrelease").read_text(errors="replace").strip()
    except OSError:
        return 0
    if kernel.endswith("-Microsoft"):
        return 1
    # A kernel that the user has built may have any name.
    return 2 if "microsoft" in kernel.lower() or (ROOT / "dev/dxg").exists() else 0


def describe(system: str) -> str:
    if not version():
        return system
    return f"{system} (WSL {version()}{', in a container' if _in_container() else ''})"


def _in_container() -> bool:
    return any((ROOT / mark).exists() for mark in (".dockerenv", "run/.containerenv"))


def problems(library: Mapping[str, Any], environment: Mapping[str, str]) -> list[Problem]:
    """None outside WSL, or where the library has found a real GPU."""
    if not version() or _has_gpu(library):
        return []
    return list(_missing_parts()) or list(_direct3d_problems(environment))


def _has_gpu(library: Mapping[str, Any]) -> bool:
    return any(
        each["kind"] != "software" and (not each["hidden"] or is_left_out(each))
        for each in library["adapters"]
    )


def _missing_parts() -> Iterator[Problem]:
    if version() == 1:
        cure = "in Windows, run: wsl --set-version NAME 2, with the NAME that `wsl --list` gives"
        yield Problem("this is WSL 1, which cannot reach a GPU", cure)
        return
    device = ROOT / "dev/dxg"
    names = ("libd3d12.so", "libdxcore.so")
    missing = " or ".join(name for name in names if not (ROOT / "usr/lib/wsl/lib" / name).exists())
    place = "this container" if _in_container() else "WSL"
    if not device.exists():
        cure = f"{_UPDATE}. It needs Windows 11 or Windows 10 21H2, and a kernel with Microsoft's "
        cure += "dxgkrnl driver"
        yield Problem(
            f"{place} has no /dev/dxg, the GPU's device", _SHARE if _in_container() else cure
        )
    elif not os.access(device, os.R_OK | os.W_OK):
        yield Problem("this user may not open /dev/dxg", "sudo chmod a+rw /dev/dxg")
    if missing:
        cure = f"see that /etc/wsl.conf does not turn [gpu] off. Then, {_UPDATE}"
        yield Problem(
            f"{place} has no {missing} in /usr/lib/wsl/lib", _SHARE if _in_container() else cure
        )


def _direct3d_problems(environment: Mapping[str, str]) -> Iterator[Problem]:
    try:
        found = _ask_direct3d()
    except CommandError as error:
        yield Problem(f"WSL's Direct3D 12 fails: {error}", f"{_UPDATE}. Or, {INSTALL_DRIVER}")
        return
    reason = found["state"]["problem"]
    if _has_gpu(found):
        value = environment.get("TF_DIRECTML_BACKEND")
        cause = f"TF_DIRECTML_BACKEND={value} passes over WSL's GPU, which is on Direct3D 12"
        yield Problem(cause, "unset TF_DIRECTML_BACKEND")
    elif found["adapters"]:
        for each in found["adapters"]:
            cause = f"Direct3D 12 lists {each['name']}, which is hidden: {each['hidden']}"
            yield Problem(cause, INSTALL_DRIVER)
    elif reason.startswith("this build"):
        yield Problem(f"{reason}, which WSL's GPU needs", _FULL_BUILD)
    elif ".so" in reason:
        yield Problem(f"WSL's libraries do not load: {reason}", _UPDATE)
    else:
        yield Problem(f"Windows gives WSL no GPU: {reason}", INSTALL_DRIVER)


def _ask_direct3d() -> dict[str, Any]:
    """Left to choose, the library has gone on to Vulkan, and lists only its adapters."""
    variables = {
        "TF_DIRECTML_BACKEND": "d3d12",
        "TF_DIRECTML_ALLOW_SOFTWARE": "0",
        "DML_VISIBLE_DEVICES": "0,1,2,3,4,5,6,7",  # Only those that are chosen are examined.
    }
    found: dict[str, Any] = {}
    for part in Job("probes.listing", variables=variables, timeout=_PATIENCE_SECONDS):
        found.update(part)
    return found
