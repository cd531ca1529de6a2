"""Checks each contender's result against the CPU's, then times them in turns."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow_directml
from tensorflow_directml._native import library, query

from benchmarks import ncnn_peer
from benchmarks.case import PER_UNIT, Case, Workload
from benchmarks.runs import tensorflow_runs, timed
from benchmarks.tensorflow_peer import Peer

OURS, OURS_WITH_COPIES, CPU, PEER = "plugin", "plugin with copies", "CPU", "peer"


@dataclass(frozen=True)
class Result:
    name: str
    unit: str
    rate: float
    seconds: dict[str, float]
    """Each contender's best time."""
    dispatches: int
    unfused_dispatches: int | None
    fallbacks: list[str]
    peak_bytes: int
    """The most device memory in use so far in the whole run."""
    readbacks: int
    bound_bytes: int
    """The sum of the tensor ranges that each of the plugin's shaders is given."""
    host_seconds: float
    """The plugin's best time with no shader run: what no card can go below."""

    @property
    def speedups(self) -> dict[str, float]:
        """Our speed over each other's. ncnn's times include copies, so ours do against it."""
        return {
            name: seconds / self.seconds[OURS if name in (CPU, PEER) else OURS_WITH_COPIES]
            for name, seconds in self.seconds.items()
            if name not in (OURS, OURS_WITH_COPIES)
        }


def _check(case: Case, contender: str, got: Any, want: Any) -> None:
    want = np.asarray(want)
    got = np.asarray(got, want.dtype)
    error = np.abs(got - want).max() / np.abs(want).max() if got.shape == want.shape else np.inf
    if not error <= case.tolerance:
        raise RuntimeError(f"{case.name}: {contender} is off the CPU's result by {error:.1e}")


def _unfused_dispatches(workload: Workload) -> int:
    library().tfdml_override(b"fusion", b"0")
    run = tensorflow_runs(workload, "/GPU:0")[0]
    run()
    library().tfdml_override(b"fusion", b"")
    before = tensorflow_directml.stats().dispatches
    run()
    return int(tensorflow_directml.stats().dispatches - before)


def _host_seconds(run: Callable[[], Any], rounds: int) -> float:
    """It leaves the run's variables with any values."""
    library().tfdml_override(b"skip_dispatches", b"1")
    seconds = min(timed(run) for _ in range(rounds + 2))
    library().tfdml_override(b"skip_dispatches", b"")
    return seconds


def measure(case: Case, rounds: int, ncnn_device: int | None, peer: Peer | None) -> Result:
    library().tfdml_override(b"matrix_units", case.matrix_units.encode())
    workload = case.build()
    runs = {CPU: tensorflow_runs(workload, "/CPU:0")[0]}
    runs[OURS], with_copies = tensorflow_runs(workload, "/GPU:0", case.dtype)
    want = runs[CPU]()
    _check(case, OURS, runs[OURS](), want)
    if ncnn_device is not None and case.dtype == "float32":
        for name, layer in workload.ncnn.items():
            runs[OURS_WITH_COPIES], runs[name] = with_copies, ncnn_peer.load(layer, ncnn_device)
            _check(case, name, layer.restore(np.array(runs[name]())), want)

    # In turns, so that whatever else the machine is doing slows them all alike.
    timers = {name: functools.partial(timed, run) for name, run in runs.items()}
    if peer:
        timers[PEER] = functools.partial(peer.seconds, case.name)
    times = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    best = {name: min(row[name] for row in times) for name in timers}
    before, bound_before = tensorflow_directml.stats(), query("bound_bytes")
    runs[OURS]()
    after, bound_bytes = tensorflow_directml.stats(), query("bound_bytes") - bound_before
    peak_bytes = tensorflow_directml.memory_info()[0].peak
    return Result(
        case.name,
        case.unit,
        (workload.work or case.work) / best[OURS] / PER_UNIT[case.unit],
        best,
        after.dispatches - before.dispatches,
        _unfused_dispatches(workload) if workload.is_graph else None,
        [op for op, count in after.fallbacks.items() if count != before.fallbacks.get(op)],
        peak_bytes,
        after.readbacks - before.readbacks - 1,  # Less the one that ends the timing.
        bound_bytes,
        _host_seconds(runs[OURS], rounds),
    )
