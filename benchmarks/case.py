"""What a benchmark is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
Unit = Literal["GFLOPS", "GOPS", "GB/s", "kops/s", "samples/s", "tokens/s"]
PER_UNIT: dict[Unit, float] = {
    "GFLOPS": 1e9,
    "GOPS": 1e9,
    "GB/s": 1e9,
    "kops/s": 1e3,
    "samples/s": 1,
    "tokens/s": 1,
}


@dataclass(frozen=True)
class Layer:
    """The same computation as one layer of ncnn."""

    kind: str
    parameters: Mapping[int, int]
    inputs: Sequence[Array]
    weights: Array | None = None
    options: Mapping[str, bool] = field(default_factory=dict)
    restore: Callable[[Array], Array] = lambda output: output
    """Puts ncnn's output in TensorFlow's layout."""


@dataclass(frozen=True)
class Workload:
    prepare: Callable[..., Callable[..., Any]]
    """Called under each device, with the constants. Returns the function to time."""
    inputs: Sequence[NDArray[Any]]
    ncnn: Mapping[str, Layer] = field(default_factory=dict)
    work: float = 0
    """In place of the case's, where only building it tells."""
    is_graph: bool = False
    constants: Sequence[Array] = ()
    """Such as weights: unlike the inputs, they stay on the device when copies are timed."""


@dataclass(frozen=True)
class Case:
    name: str
    work: float
    """Floating-point operations, bytes, ops or samples in one run, as `unit` counts them."""
    unit: Unit
    build: Callable[[], Workload]
    tolerance: float = 1e-4
    """The largest error allowed, as a share of the largest value that the CPU gives."""
    dtype: str = "float32"
    """That the plugin computes in. The CPU computes in float32."""
    matrix_units: str = ""
    """As TF_DIRECTML_MATRIX_UNITS, or empty to leave that as it is."""


def normal(*shape: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).standard_normal(shape, np.float32)
