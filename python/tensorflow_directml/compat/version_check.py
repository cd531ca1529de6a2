"""Names a Keras, tf-keras or NumPy that does not match its TensorFlow, and the cure."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path

from .._log import warn_once
from .table import PIP_LINUX, PIP_WINDOWS, release_of, requirement

# Versions come from the packages' metadata, since a mismatch may stop them from importing.
_TENSORFLOWS = ("tensorflow-cpu", "tensorflow", "tensorflow-intel")
_PIP = PIP_WINDOWS if sys.platform == "win32" else PIP_LINUX


def report(uses_tf_keras: bool) -> None:
    for message in mismatches(_installed_version, uses_tf_keras):
        warn_once(message)


def mismatches(version_of: Callable[[str], str | None], uses_tf_keras: bool) -> Iterator[str]:
    installed = {name: version for name in _TENSORFLOWS if (version := version_of(name))}
    if len(set(installed.values())) > 1:
        both = " and ".join(f"{name} {version}" for name, version in installed.items())
        yield (
            f"{both} have overwritten each other's files. To cure it, run: "
            f'pip uninstall -y {" ".join(installed)}, then pip install "{requirement(_PIP)}"'
        )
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
            yield (
                f"{name} {version} does not match TensorFlow {tensorflow}, which needs "
                f'{name}{span}. To cure it, run: {_installer(name)} "{name}{span}"'
            )


def _installed_version(name: str) -> str | None:
    try:
        # Python 3.9 does not normalise the name, and these packages' folders use underscores.
        return metadata.version(name.replace("-", "_"))
    except metadata.PackageNotFoundError:
        return None


def _installer(name: str) -> str:
    if any(Path(sys.prefix, "conda-meta").glob(f"{name}-[0-9]*.json")):
        return "conda install -c conda-forge"
    # tf-keras requires the CUDA build of TensorFlow, which would overwrite the CPU one.
    return "pip install --no-deps" if name == "tf-keras" else "pip install"
