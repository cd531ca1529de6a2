"""Runs `selftest`'s cases, a training run and a timing, on GPU:0 and on the CPU."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ... import _native
from ..outcome import summarise
from . import import_tensorflow
from .gpu import CPU, Failure, first_adapter, forced, on_the_gpu, why_no_matrix_units
from .speed import find_break_even, time_product, time_step
from .training import train

if TYPE_CHECKING:
    from .cases import Case

# Errors are measured against the largest value of each result.
TOLERANCES = {"float32": 1e-4, "float16": 1e-2, "bfloat16": 4e-2}

Trial = Callable[[], dict[str, Any]]


def run() -> Iterator[dict[str, Any]]:
    """Yields the plan, and then each trial's result."""
    tf = import_tensorflow()
    adapter = first_adapter(tf)
    from .cases import CASES, HALVES

    trials: dict[str, Trial] = {}
    for case in CASES:
        trials[case.name] = functools.partial(_by_plain_shaders, tf, case)
        if case.is_product and case.dtype != "bfloat16" and adapter["backend"] == "d3d12":
            trials[f"{case.name}, DirectML"] = functools.partial(_by_directml, tf, case)
        if case.is_product and case.dtype in HALVES:
            trials[f"{case.name}, matrix units"] = functools.partial(by_matrix_units, tf, case)
    trials["training"] = functools.partial(train, tf)
    for dtype in ("float32", *HALVES):
        trials[f"product speed, {dtype}"] = functools.partial(time_product, tf, dtype)
    trials["break-even"] = functools.partial(find_break_even, tf)
    trials["speed"] = functools.partial(time_step, tf)
    facts = ("backend", "driver", "kind", "vendor_id", "device_id", "memory_bytes", "features")
    yield {
        "adapter": adapter["name"],
        **{name: adapter[name] for name in facts},
        "directml": next((each["version"] for each in _native.query("directml")), None),
        "trials": list(trials),
    }
    for name, trial in trials.items():
        yield {"name": name, **attempt(trial)}


def attempt(trial: Trial) -> dict[str, Any]:
    try:
        return {"status": "passed", **trial()}
    except Failure as failure:
        return {"status": "failed", "detail": str(failure)}
    except Exception as error:
        return {"status": "failed", "detail": summarise(error)}


def _by_plain_shaders(tf: Any, case: Case) -> dict[str, Any]:
    with forced(directml="0", matrix_units="0"):
        return compare(tf, case)


def by_matrix_units(tf: Any, case: Case) -> dict[str, Any]:
    if reason := why_no_matrix_units(case.dtype):
        return {"status": "skipped", "detail": reason}
    before = _native.query("stats")["matrix_dispatches"]
    with forced(directml="0", matrix_units="1"):
        result = compare(tf, case)
    if _native.query("stats")["matrix_dispatches"] == before:
        raise Failure("nothing ran on the matrix units")
    return result


def _by_directml(tf: Any, case: Case) -> dict[str, Any]:
    before = _native.query("stats")["directml_dispatches"]
    with forced(directml="1"):
        result = compare(tf, case)
    if _native.query("stats")["directml_dispatches"] > before:
        return result
    (state,) = [each["state"] for each in _native.query("directml") if each["device"] == 0]
    reason = "DirectML declined it, or failed the plugin's trial" if state == "in use" else state
    return {"status": "skipped", "detail": f"the shaders ran it: {reason}"}


def compare(tf: Any, case: Case) -> dict[str, Any]:
    import numpy as np

    with tf.device(CPU):
        expected = [each.numpy() for each in evaluate(tf, case, "float32")]
    with on_the_gpu(tf):
        actual = [each.numpy() for each in evaluate(tf, case, case.dtype)]
    tolerance, worst = TOLERANCES[case.dtype], 0.0
    for number, (ours, theirs) in enumerate(zip(actual, expected), 1):
        if ours.shape != theirs.shape:
            raise Failure(f"result {number} has the shape {ours.shape}, not {theirs.shape}")
        if theirs.dtype.kind == "f":
            error = float(
                np.abs(ours.astype("float32") - theirs).max() / max(np.abs(theirs).max(), 1e-30)
            )
            if not error <= tolerance:  # NaN fails too.
                raise Failure(f"result {number} is off by {error:.1e}; {tolerance:.0e} is allowed")
            worst = max(worst, error)
        elif not np.array_equal(ours, theirs):
            raise Failure(f"result {number}, of whole numbers, differs from the CPU's")
    return {"detail": f"within {worst:.0e} of the CPU" if worst else "the same as the CPU"}


def evaluate(tf: Any, case: Case, dtype: str, traced: bool = False) -> list[Any]:
    import numpy as np

    random = np.random.default_rng(0)

    def draw(shape: Any) -> Any:
        values = random.normal(size=shape).astype(tf.as_dtype(case.dtype).as_numpy_dtype)
        return tf.identity(values.astype(tf.as_dtype(dtype).as_numpy_dtype))

    def compute(*inputs: Any) -> list[Any]:
        with tf.GradientTape() as tape:
            tape.watch(inputs if case.gradients else [])
            results: list[Any] = tf.nest.flatten(case.compute(*inputs))
        if case.gradients:
            targets = [result for result in results if result.dtype.is_floating]
            results += tape.gradient(targets, inputs, [draw(tuple(each.shape)) for each in targets])
        return results

    run = tf.function(compute, autograph=False) if traced else compute
    return list(run(*map(draw, case.shapes)))
