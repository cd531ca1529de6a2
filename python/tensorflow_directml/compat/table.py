"""The compatibility table: the builds of TensorFlow that have been run, and what each needs.

`nox -s compat` runs every row of PINS and WINDOWS. The wheel's requirements, the conda variants,
environment files, the release workflow, the cures and the table in docs/install.md all come from
here too. After an edit, run `nox -s table`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

# Where a TensorFlow comes from: pip's tensorflow-cpu, pip's tensorflow, or conda-forge's CPU build.
PIP, CUDA, CONDA = "pip", "cuda", "conda"


def numbers(version: str) -> tuple[int, ...]:
    """(2, 22, 0) for "2.22.0rc1"."""
    found = re.match(r"\d+(\.\d+)*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


@dataclass(frozen=True)
class Span:
    """The versions from `lowest` up to, but not including, `below`."""

    lowest: str
    below: str | None = None

    def __contains__(self, version: str) -> bool:
        found = numbers(version)
        return numbers(self.lowest) <= found and (not self.below or found < numbers(self.below))

    def __str__(self) -> str:
        return f">={self.lowest}" + (f",<{self.below}" if self.below else "")


@dataclass(frozen=True)
class Release:
    """One minor version of TensorFlow."""

    tensorflow: str
    python: Span
    keras: Span
    numpy: Span

    @property
    def tf_keras(self) -> Span | None:
        """tf-keras carries Keras 2 on from 2.16, and is numbered like TensorFlow."""
        major, minor = numbers(self.tensorflow)
        return Span(self.tensorflow, f"{major}.{minor + 1}") if minor >= 16 else None


@dataclass(frozen=True)
class Pins:
    """Exact versions that have run together on Linux."""

    source: str
    tensorflow: str
    python: str
    keras: str
    numpy: str

    @property
    def minor(self) -> str:
        return self.tensorflow.rpartition(".")[0]

    @property
    def requirement(self) -> str:
        """Its TensorFlow, as its installer spells it."""
        if self.source == CONDA:
            return f"tensorflow={self.tensorflow}=cpu_*"
        return f"{'tensorflow' if self.source == CUDA else 'tensorflow-cpu'}=={self.tensorflow}"


# fmt: off
RELEASES = (
    #       TF      Python                Keras                 NumPy
    Release("2.10", Span("3.9", "3.11"),  Span("2.10", "2.11"), Span("1.20", "2")),
    Release("2.11", Span("3.9", "3.11"),  Span("2.11", "2.12"), Span("1.20", "2")),
    Release("2.12", Span("3.9", "3.12"),  Span("2.12", "2.13"), Span("1.22", "1.25")),
    Release("2.13", Span("3.9", "3.12"),  Span("2.13", "2.14"), Span("1.22", "1.25")),
    Release("2.14", Span("3.9", "3.12"),  Span("2.14", "2.15"), Span("1.23", "2")),
    Release("2.15", Span("3.9", "3.12"),  Span("2.15", "2.16"), Span("1.23", "2")),
    Release("2.16", Span("3.9", "3.13"),  Span("3.0", "3.16"),  Span("1.23", "2")),
    Release("2.17", Span("3.9", "3.13"),  Span("3.2", "3.16"),  Span("1.23", "2")),
    Release("2.18", Span("3.9", "3.13"),  Span("3.5"),          Span("1.26", "2.6")),
    Release("2.19", Span("3.9", "3.13"),  Span("3.5"),          Span("1.26", "2.6")),
    Release("2.20", Span("3.9", "3.14"),  Span("3.10"),         Span("1.26", "2.6")),
    Release("2.21", Span("3.10", "3.14"), Span("3.12"),         Span("1.26", "2.6")),
    Release("2.22", Span("3.10", "3.15"), Span("3.12"),         Span("1.26", "2.6")),
)

# A source's rows are oldest first.
PINS = (
    #    From   TF        Python  Keras     NumPy
    Pins(PIP,   "2.10.1", "3.10", "2.10.0", "1.26.4"),
    Pins(PIP,   "2.11.1", "3.10", "2.11.0", "1.26.4"),
    Pins(PIP,   "2.12.1", "3.9",  "2.12.0", "1.24.3"),
    Pins(PIP,   "2.13.1", "3.11", "2.13.1", "1.24.3"),
    Pins(PIP,   "2.14.1", "3.11", "2.14.0", "1.26.4"),
    Pins(PIP,   "2.15.1", "3.11", "2.15.0", "1.26.4"),
    Pins(PIP,   "2.16.2", "3.12", "3.11.2", "1.26.4"),
    Pins(PIP,   "2.17.1", "3.12", "3.11.2", "1.26.4"),
    Pins(PIP,   "2.18.1", "3.12", "3.16.0", "2.0.2"),
    Pins(PIP,   "2.19.0", "3.12", "3.16.0", "2.1.3"),
    Pins(PIP,   "2.19.1", "3.12", "3.16.0", "2.1.3"),
    Pins(PIP,   "2.20.0", "3.12", "3.16.0", "2.5.5"),
    Pins(PIP,   "2.21.0", "3.12", "3.16.0", "2.5.5"),
    Pins(PIP,   "2.22.1", "3.14", "3.16.0", "2.5.5"),
    Pins(CUDA,  "2.18.0", "3.12", "3.16.0", "2.0.2"),
    Pins(CUDA,  "2.18.1", "3.12", "3.16.0", "2.0.2"),
    Pins(CUDA,  "2.19.0", "3.12", "3.16.0", "2.1.3"),
    Pins(CUDA,  "2.19.1", "3.12", "3.16.0", "2.1.3"),
    Pins(CUDA,  "2.20.0", "3.12", "3.16.0", "2.5.5"),
    Pins(CUDA,  "2.21.0", "3.12", "3.16.0", "2.5.5"),
    Pins(CUDA,  "2.22.0", "3.12", "3.16.0", "2.5.5"),
    Pins(CUDA,  "2.22.1", "3.12", "3.16.0", "2.5.5"),
    Pins(CONDA, "2.17.0", "3.12", "3.11.2", "1.26.4"),
    Pins(CONDA, "2.18.0", "3.12", "3.15.1", "2.5.4"),
    Pins(CONDA, "2.19.1", "3.12", "3.15.1", "2.5.4"),
)
# fmt: on

# The releases of Windows' tensorflow-cpu that have run, under Wine.
WINDOWS = ("2.20.0", "2.21.0", "2.22.0")

# With no gap and no upper bound, so that pip leaves an installed one alone.
REQUIREMENT = f"tensorflow-cpu>={RELEASES[0].tensorflow}"
# No TensorFlow of the table can be imported with a later one, though several do not say so.
NUMPY_REQUIREMENT = f"numpy<{RELEASES[-1].numpy.below}"
# These fail with NumPy 1, and do not say so either.
KERAS_FOR_NUMPY_2 = Span("3.16")


def release_of(tensorflow_version: str) -> Release | None:
    """None for a TensorFlow that the table does not know."""
    wanted = numbers(tensorflow_version)[:2]
    return next((release for release in RELEASES if numbers(release.tensorflow) == wanted), None)


def newest_pins(source: str) -> dict[str, Pins]:
    """The last patch of each minor version that `source` has, oldest first."""
    return {pins.minor: pins for pins in PINS if pins.source == source}
