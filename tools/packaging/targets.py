"""An environment for each row of the compatibility table, kept in the user's cache folder."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from tensorflow_directml.compat import table

from tools.packaging.environment import conda_packages, pip_packages
from tools.packaging.pins import pinned, requirement
from tools.packaging.programs import ONLY_CONDA_FORGE, python_of, run_program
from tools.packaging.project import CACHE, CHECKOUT, HOST, TaskError, run

NIGHTLY = "nightly"
_FOR_THE_SUITE = (
    *("pytest", "pytest-xdist", "hypothesis", "scikit-learn"),
    *("slangpy", "glad2", "pefile"),
)


def named_pins() -> dict[str, table.Pins]:
    """Such as "cuda-2.22" for the last patch of a minor version, and "cuda-2.22.0" for another."""
    found = {}
    for pins in table.PINS:
        is_last = table.newest_pins(pins.source)[pins.minor] is pins
        found[f"{pins.source}-{pins.minor if is_last else pins.tensorflow}"] = pins
    return found


@dataclass(frozen=True)
class Target:
    name: str
    conda: list[str]
    pip: list[str]
    pins: table.Pins | None = None

    @property
    def prefix(self) -> Path:
        return CACHE / "environments" / self.name

    @property
    def python(self) -> Path:
        return python_of(self.prefix)

    @property
    def log(self) -> Path:
        return CHECKOUT / f"build/logs/compat-{self.name}.log"

    def prepare(self) -> None:
        """Creates it, unless it was last created from the same pins."""
        stamp, wanted = self.prefix / "packages.json", json.dumps([self.conda, self.pip])
        if self.pins and stamp.exists() and stamp.read_text() == wanted:
            return
        self.remove()
        self._conda("create", *self.conda)
        if self.pip:
            self._uv(*self.pip)
        stamp.write_text(wanted)

    def add_test_packages(self) -> None:
        """Adds what the tests import, as pixi.toml pins it."""
        assert self.pins
        if self.pins.python not in table.Span("3.12") or self.pins.source == table.CONDA:
            raise TaskError(f"the tests need pip's TensorFlow on Python 3.12 or later: {self.name}")
        layers = pinned()["vulkan-validation-layers"]
        packages = list(map(requirement, _FOR_THE_SUITE))
        stamp, wanted = self.prefix / "test-packages.json", json.dumps([layers, packages])
        if stamp.exists() and stamp.read_text() == wanted:
            return
        if HOST == "linux-64":
            self._conda("install", f"vulkan-validation-layers={layers}")
        self._uv(*packages, *self.pip)
        # It requires `tensorflow`, which would overwrite the build under test.
        self._uv("--no-deps", f"tf-keras=={self.pins.minor}.*")
        stamp.write_text(wanted)

    def install_wheel(self, wheel: Path) -> None:
        self.run_pip("uninstall", "-y", "tensorflow-directml")
        # With no index, pip fails where it would have replaced a package that is already there.
        has_cpu_package = self.pins and self.pins.source == table.PIP
        self.run_pip("install", "--no-index" if has_cpu_package else "--no-deps", wheel)

    def run_pip(self, *arguments: str | Path) -> None:
        run(self.python, "-I", "-m", "pip", *arguments, log=self.log)

    def remove(self) -> None:
        shutil.rmtree(self.prefix, ignore_errors=True)

    def _conda(self, verb: str, *packages: str) -> None:
        where = ("--root-prefix", CACHE / "micromamba", "--prefix", self.prefix)
        run_program("micromamba", verb, "-qy", *where, *ONLY_CONDA_FORGE, *packages, log=self.log)

    def _uv(self, *arguments: str) -> None:
        # On the environments' own disk, so that they share files with it and with each other.
        where = ("--cache-dir", CACHE / "uv", "--python", self.python)
        run_program("uv", "pip", "install", "--no-config", *where, *arguments, log=self.log)


def targets() -> dict[str, Target]:
    """Those that this system can run."""
    found = {
        name: Target(name, conda_packages(pins, HOST), pip_packages(pins), pins)
        for name, pins in named_pins().items()
        if HOST == "linux-64" or pins.source == table.PIP
    }
    newest = found[f"{table.PIP}-{table.RELEASES[-1].tensorflow}"]
    return {**found, NIGHTLY: Target(NIGHTLY, newest.conda, ["--pre", "tf-nightly-cpu"])}
