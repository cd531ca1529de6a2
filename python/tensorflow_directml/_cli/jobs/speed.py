"""`selftest`'s timings."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

from . import import_tensorflow
from .gpu import CPU, first_adapter, forced, on_the_gpu, why_no_matrix_units
from .training import network, train

_TIMING_SECONDS = 3
# Batches, sides and widths.
_RISING_SIZES = ((8, 8, 8), (32, 12, 16), (32, 24, 16), (64, 24, 32))


def _median_seconds(run: Callable[[], object], patience: float) -> float:
    run()  # Traces the graph and creates the pipelines.
    times: list[float] = []
    while sum(times) < patience:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _step_seconds(tf: Any) -> float:
    return _median_seconds(network(tf, batch=64, side=32, width=64), _TIMING_SECONDS)


def time_product(tf: Any, dtype: str) -> dict[str, Any]:
    side = 512 if first_adapter(tf)["kind"] == "software" else 2048

    def rate(matrix_units: str) -> float:
        with on_the_gpu(tf), forced(matrix_units=matrix_units):
            x = tf.cast(tf.random.stateless_normal([side, side], [1, 2]), dtype)
            seconds = _median_seconds(lambda: (x @ x)[0].numpy(), _TIMING_SECONDS / 3)
        return 2 * side**3 / seconds * 1e-9

    rates = {"plain": rate("0")}
    detail = f"{rates['plain']:,.1f} GFLOPS at {side} a side"
    if not why_no_matrix_units(dtype):
        rates["matrix_units"] = rate("1")
        detail += f", and {rates['matrix_units']:,.1f} GFLOPS on the matrix units"
    return {"detail": detail, "gflops": rates}


def time_step(tf: Any) -> dict[str, Any]:
    with tf.device(CPU):
        cpu = _step_seconds(tf)
    with on_the_gpu(tf):
        gpu = _step_seconds(tf)
    detail = f"a training step takes {gpu * 1e3:.1f} ms, and {cpu * 1e3:.1f} ms on the CPU"
    return {"detail": detail, "speedup": cpu / gpu, "step_seconds": {"gpu": gpu, "cpu": cpu}}


def find_break_even(tf: Any) -> dict[str, Any]:
    """A step has a cost on the host that no GPU can take away, so small models gain nothing."""
    for batch, side, width in _RISING_SIZES:
        with tf.device(CPU):
            cpu = _median_seconds(network(tf, batch, side, width), _TIMING_SECONDS / 10)
        with on_the_gpu(tf):
            gpu = _median_seconds(network(tf, batch, side, width), _TIMING_SECONDS / 10)
        if gpu < cpu:
            detail = f"the GPU pays from about a step that takes the CPU {cpu * 1e3:.1f} ms"
            return {"detail": detail, "cpu_step_seconds": cpu}
    detail = f"the CPU is the faster for steps that take it up to {cpu * 1e3:.1f} ms"
    return {"detail": detail, "cpu_step_seconds": None}


def of_back_end() -> Iterator[dict[str, Any]]:
    tf = import_tensorflow()
    adapter, seconds = first_adapter(tf), {}
    train(tf)  # A back end that is wrong must not be recommended.
    for policy in ("float32", "mixed_float16"):
        tf.keras.mixed_precision.set_global_policy(policy)
        with on_the_gpu(tf):
            seconds[policy] = _step_seconds(tf)
    yield {"adapter": adapter["name"], "step_seconds": seconds}
