"""Names a Keras, tf-keras or NumPy that does not match its TensorFlow, and the cure."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from .._log import warn_once
from .table import CONDA_LINUX, PIP_LINUX, PIP_WINDOWS, RELEASES, release_of, requirement

# Versions come from the packages' metadata, since a mismatch may stop them from importing.
_TENSORFLOWS = ("tensorflow-cpu", "tensorflow", "tensorflow-intel")
_PIP = PIP_WINDOWS if sys.platform == "win32" else PIP_LINUX


@dataclass(frozen=True)
class Problem:
    cause: str
    cure: str

    def __str__(self) -> str:
        return f"{self.cause}. To cure it, run: {self.cure}"


def report(uses_tf_keras: bool) -> None:
    for problem in mismatches(installed_version, uses_tf_keras):
        warn_once(str(problem))


def mismatches(version_of: Callable[[str], str | None], uses_tf_keras: bool) -> Iterator[Problem]:
    installed = {name: version for name in _TENSORFLOWS if (version := version_of(name))}
    if len(set(installed.values())) > 1:
        both = " and ".join(f"{name} {version}" for name, version in installed.items())
        yield Problem(f"{both} have overwritten each other's files", reinstall_tensorflow())
        return
    tensorflow = next(iter(installed.values()), "")
    release = release_of(tensorflow)
    if release is None:
        return
    needs = {"keras": release.keras, "numpy": release.numpy}
    if uses_tf_keras and release.tf_keras:
        needs["tf-keras"] = release.tf_keras
    for name, span in needs.items():
        version = version_of(name)
        if version is not None and version not in span:
            yield Problem(
                f"{name} {version} does not match TensorFlow {tensorflow}, "
                f"which needs {name}{span}",
                f'{_installer(name)} "{name}{span}"',
            )


def reinstall_tensorflow() -> str:
    """The commands that replace any TensorFlow with one that the plugin works with."""
    if _is_from_conda("tensorflow"):
        newest = [row for row in RELEASES if CONDA_LINUX in row.works][-1]
        return f'conda install -c conda-forge "tensorflow={newest.tensorflow}=cpu_*"'
    install = f'pip install "{requirement(_PIP)}"'
    present = [name for name in _TENSORFLOWS if installed_version(name)]
    return f"pip uninstall -y {' '.join(present)}, then {install}" if present else install


def installed_version(name: str) -> str | None:
    try:
        # Python 3.9 does not normalise the name, and these packages' folders use underscores.
        return metadata.version(name.replace("-", "_"))
    except metadata.PackageNotFoundError:
        return None


def _is_from_conda(name: str) -> bool:
    return any(Path(sys.prefix, "conda-meta").glob(f"{name}-[0-9]*.json"))


def _installer(name: str) -> str:
    if _is_from_conda(name):
        return "conda install -c conda-forge"
    # tf-keras requires the CUDA build of TensorFlow, which would overwrite the CPU one.
    return "pip install --no-deps" if name == "tf-keras" else "pip install"
