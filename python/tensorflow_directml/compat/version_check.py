"""Names packages that do not go together, and the cure."""

from __future__ import annotations

import platform
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from .._log import warn_once
from . import table
from .table import CONDA, CUDA, PIP, Pins, Span, newest_pins, release_of

# Each of these installs the folder `tensorflow`. Other packages require the first, so it leads.
TENSORFLOWS = ("tensorflow", "tensorflow-cpu", "tf-nightly", "tf-nightly-cpu", "tensorflow-intel")

# Versions come from the packages' metadata, since a mismatch may stop them from importing.
VersionOf = Callable[[str], "str | None"]


@dataclass(frozen=True)
class Problem:
    cause: str
    cure: str

    def __str__(self) -> str:
        return f"{self.cause}. To cure it, run: {self.cure}"


def report(uses_tf_keras: bool) -> None:
    for problem in mismatches(installed_version, uses_tf_keras):
        warn_once(str(problem))


def _tensorflows(version_of: VersionOf) -> dict[str, str]:
    return {name: version for name in TENSORFLOWS if (version := version_of(name))}


def overlap(version_of: VersionOf) -> str | None:
    """Says which TensorFlows are installed over each other, if any are."""
    installed = _tensorflows(version_of)
    # On Windows, until 2.19, the others are empty packages that require tensorflow-intel.
    one_release = len(set(installed.values())) <= 1
    if one_release and (len(installed) <= 1 or "tensorflow-intel" in installed):
        return None
    both = " and ".join(f"{name} {version}" for name, version in installed.items())
    return f"{both} have overwritten each other's files"


def mismatches(version_of: VersionOf, uses_tf_keras: bool) -> Iterator[Problem]:
    installed = _tensorflows(version_of)
    # Two builds of one release have the same modules, so the later one simply takes over.
    if len(set(installed.values())) > 1:
        yield Problem(str(overlap(version_of)), reinstall_tensorflow(version_of))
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
    keras, numpy = version_of("keras") or "", version_of("numpy") or ""
    if keras in release.keras and keras in table.KERAS_FOR_NUMPY_2 and numpy in Span("1", "2"):
        older = Span(release.keras.lowest, table.KERAS_FOR_NUMPY_2.lowest)
        yield Problem(
            f"keras {keras} is too new for numpy {numpy}", f'{_installer("keras")} "keras{older}"'
        )


def reinstall_tensorflow(version_of: VersionOf) -> str:
    """The one cure for a TensorFlow that is broken or refused: commands that install a tested one.

    They keep its minor version where they can, since tf-keras and tensorflow-text must match it.
    """
    installed = _tensorflows(version_of)
    if not installed:
        return f'pip install "{table.REQUIREMENT}" "{table.NUMPY_REQUIREMENT}"'
    current = next(iter(installed.values()))
    if _is_from_conda("tensorflow"):
        wanted = _nearest(current, CONDA).requirement
        install = f'conda install -c conda-forge --force-reinstall "{wanted}" tensorflow-base'
        # conda's is named `tensorflow`, so the others came from pip.
        present = [name for name in installed if name != "tensorflow"]
    else:
        # What required `tensorflow` would bring it back, over a tensorflow-cpu.
        keeps_cuda = "tensorflow" in installed and sys.platform == "linux"
        pins = _nearest(current, *([CUDA, PIP] if keeps_cuda else [PIP]))
        release = release_of(pins.tensorflow)
        assert release
        needs = (pins.requirement, f"keras{release.keras}", f"numpy{release.numpy}")
        install = "pip install " + " ".join(f'"{each}"' for each in needs)
        present = list(installed)
    return f"pip uninstall -y {' '.join(present)}, then {install}" if present else install


def _nearest(tensorflow: str, *sources: str) -> Pins:
    """Of the same minor version, from the first source with it, or else the newest that fits."""
    choices = [pins for source in sources for pins in reversed(newest_pins(source).values())]

    def merit(pins: Pins) -> tuple[bool, bool]:
        release = release_of(pins.tensorflow)
        assert release
        return release is release_of(tensorflow), platform.python_version() in release.python

    return max(choices, key=merit)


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
    # tf-keras requires `tensorflow`, which pip would install over a tensorflow-cpu.
    return "pip install --no-deps" if name == "tf-keras" else "pip install"
