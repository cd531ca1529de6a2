"""Turns what `doctor`'s probes found into problems, each with its cure."""

from __future__ import annotations

import difflib
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..compat.version_check import Problem, mismatches, overlap, reinstall_tensorflow
from . import wsl
from .listing import is_left_out

SETTINGS = (
    "DML_VISIBLE_DEVICES",
    "TF_DIRECTML_ALLOW_SOFTWARE",
    "TF_DIRECTML_BACKEND",
    "TF_DIRECTML_PATH",
    "TF_DIRECTML_MEMORY_LIMIT_MB",
    "TF_DIRECTML_SUBMIT_BUDGET_MS",
    "TF_DIRECTML_FALLBACK",
    "TF_DIRECTML_DEBUG",
    "TF_DIRECTML_FUSION",
    "TF_DIRECTML_MATRIX_UNITS",
)
_DRIVER_CHOICES = (
    *("VK_DRIVER_FILES", "VK_ICD_FILENAMES"),
    *("VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"),
)
_OTHERS = (
    *_DRIVER_CHOICES,
    *("VK_ADD_DRIVER_FILES", "CUDA_VISIBLE_DEVICES", "KERAS_BACKEND", "TF_USE_LEGACY_KERAS"),
)
_WINDOWS = sys.platform == "win32"
_INSTALL_DRIVER = (
    "install the newest driver from the GPU's maker"
    if _WINDOWS
    else wsl.INSTALL_DRIVER
    if wsl.version()
    else "install the GPU's Vulkan driver. For AMD or Intel on Debian or Ubuntu, run: sudo apt "
    "install mesa-vulkan-drivers. For NVIDIA, install NVIDIA's driver"
)
_REINSTALL = "pip install --force-reinstall --no-deps WHEEL, with the wheel of tensorflow-directml"
_REPORT = "report it as a bug, with this output"
# How the library ends a refusal.
_ADVICE = re.compile(r"\. `tensorflow-directml doctor` .*")

Probe = Mapping[str, Any]


def relevant_variables(environment: Mapping[str, str]) -> dict[str, str]:
    names = [name for name in environment if name in _OTHERS or _looks_like_ours(name)]
    return {name: environment[name] for name in sorted(names)}


def _looks_like_ours(name: str) -> bool:
    # Not every name with DML in it: another program's variable may hold a secret.
    close = difflib.get_close_matches(name.upper(), SETTINGS, cutoff=0.87)
    return bool(close) or name.upper().startswith("TF_DIRECTML_")


def problems(
    versions: Mapping[str, str], library: Probe, tensorflow: Probe, environment: Mapping[str, str]
) -> list[Problem]:
    found = list(mismatches(versions.get, uses_tf_keras=True))
    if "tensorflow-directml-plugin" in versions:
        cause = "tensorflow-directml-plugin is installed too, and claims the same GPU device"
        found.append(Problem(cause, "pip uninstall -y tensorflow-directml-plugin"))
    reinstall = reinstall_tensorflow(versions.get)
    faults = list(
        _tensorflow_problems(library, tensorflow, reinstall, already_explained=bool(found))
    )
    # Two builds of one release are a suspect only once TensorFlow has gone wrong.
    if (both := overlap(versions.get)) and any(fault.cure == reinstall for fault in faults):
        found.append(Problem(both, reinstall))
    found += faults
    if not left_to_cuda(tensorflow) or environment.get("DML_VISIBLE_DEVICES"):
        found += _adapter_problems(library, environment)
    found += _setting_problems(library, tensorflow, environment)
    return list(dict.fromkeys(found))


def notes(versions: Mapping[str, str], tensorflow: Probe, found: Sequence[Problem]) -> list[str]:
    """What is worth knowing, and needs no cure."""
    said = []
    if (both := overlap(versions.get)) and all(problem.cause != both for problem in found):
        said.append(
            f"{both}. They are one release, so that does no harm until one is upgraded or "
            f"uninstalled. To keep only one, run: {reinstall_tensorflow(versions.get)}"
        )
    if left_to_cuda(tensorflow):
        said.append(_ADVICE.sub("", tensorflow["state"]["problem"]))
    return said


def left_to_cuda(tensorflow: Probe) -> bool:
    return bool(tensorflow.get("state", {}).get("left_to_cuda"))


def _tensorflow_problems(
    library: Probe, tensorflow: Probe, reinstall: str, already_explained: bool
) -> Iterator[Problem]:
    failure = tensorflow["failure"]
    if not tensorflow.get("imported"):
        cure = "cure the problems above first" if already_explained else reinstall
        if library["failure"] and library.get("library"):
            cure = _INSTALL_DRIVER
        yield Problem(f"`import tensorflow` fails: {failure}", cure)
    elif "state" not in tensorflow:
        if not library["failure"]:
            yield Problem(f"TensorFlow cannot open the GPU: {failure}", _INSTALL_DRIVER)
    elif not tensorflow["state"]["loaded"]:
        yield Problem(
            "TensorFlow did not load the plugin, which must be in the same site-packages",
            _REINSTALL,
        )
    elif cause := _refusal(library, tensorflow):
        yield Problem(cause, reinstall)
    elif failure and tensorflow.get("stage") == "keras":
        cure = "cure the problems above first" if already_explained else "pip install keras"
        yield Problem(f"Keras does not load: {failure}", cure)
    elif failure:
        yield Problem(f"the GPU fails a trial: {failure}", _INSTALL_DRIVER)
    for message in tensorflow["messages"]:
        if "shim" in message or "could not adapt" in message:
            yield Problem(message, f"upgrade tensorflow-directml, or {_REPORT}")


def _refusal(library: Probe, tensorflow: Probe) -> str:
    """Why the library refused this TensorFlow, which is any problem that it does not have alone."""
    problem = tensorflow["state"]["problem"]
    if left_to_cuda(tensorflow) and not _ADVICE.search(problem):
        return ""
    return "" if problem == library.get("state", {}).get("problem") else _ADVICE.sub("", problem)


def _has_device(library: Probe) -> bool:
    return any(adapter["device"] is not None for adapter in library.get("adapters", ()))


def _adapter_problems(library: Probe, environment: Mapping[str, str]) -> Iterator[Problem]:
    if not library.get("library"):
        yield Problem(f"the plugin library does not load: {library['failure']}", _REINSTALL)
        return
    if library["failure"]:
        culprit, cure = "the graphics driver", _INSTALL_DRIVER
        if found := library.get("way_round"):
            culprit = found["culprit"]
            cure = f"update it, or leave it out with: {_set(found['assignment'])}"
        yield Problem(f"{culprit} fails: {library['failure']}", cure)
        return
    if under_wsl := wsl.problems(library, environment):
        yield from under_wsl
        return
    if _has_device(library):
        return
    adapters = library["adapters"]
    if any(map(is_left_out, adapters)):
        name = next(filter(environment.get, ["DML_VISIBLE_DEVICES"]), "CUDA_VISIBLE_DEVICES")
        yield Problem(f"{name}={environment.get(name)} hides every adapter", _unset(name))
        return
    for name in _DRIVER_CHOICES:
        if environment.get(name):
            yield Problem(f"{name} limits Vulkan to the drivers that it names", _unset(name))
    if not adapters:
        yield Problem(f"there is no adapter: {library['state']['problem']}", _INSTALL_DRIVER)
    for adapter in adapters:
        cure = _INSTALL_DRIVER
        if "TF_DIRECTML_ALLOW_SOFTWARE" in adapter["hidden"]:
            cure += (
                f". To try this adapter all the same, run: {_set('TF_DIRECTML_ALLOW_SOFTWARE=1')}"
            )
        yield Problem(f"{adapter['name']} is hidden: {adapter['hidden']}", cure)


def _setting_problems(
    library: Probe, tensorflow: Probe, environment: Mapping[str, str]
) -> Iterator[Problem]:
    for name, value in relevant_variables(environment).items():
        if name in SETTINGS:
            for message in (*library["messages"], *tensorflow["messages"]):
                if message.startswith((f"ignoring {name}=", f"{name}=")):
                    yield Problem(message, f"give it such a value, or run: {_unset(name)}")
        elif name not in _OTHERS:
            close = difflib.get_close_matches(name.upper(), SETTINGS, n=1, cutoff=0.8)
            cure = f"rename it to {close[0]}" if close else _unset(name)
            yield Problem(f"{name}={value} has no effect, as there is no such setting", cure)
    if environment.get("KERAS_BACKEND", "tensorflow") not in ("", "tensorflow"):
        cause = "Keras is set to another back end than TensorFlow, so it will not use the plugin"
        yield Problem(cause, _set("KERAS_BACKEND=tensorflow"))


def _set(assignment: str) -> str:
    name, _, value = assignment.partition("=")
    return (
        f'set {assignment} (in PowerShell, $env:{name}="{value}")'
        if _WINDOWS
        else f"export {assignment}"
    )


def _unset(name: str) -> str:
    return f"set {name}= (in PowerShell, Remove-Item Env:{name})" if _WINDOWS else f"unset {name}"
