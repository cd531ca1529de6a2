"""Runs `selftest`'s cases, a training run and a timing, on GPU:0 and on the CPU."""

from __future__ import annotations

import contextlib
import functools
import statistics
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ... import _api, _native
from ..outcome import CommandError, summarise
from . import import_tensorflow

if TYPE_CHECKING:
    from .cases import Case

GPU, CPU = "/GPU:0", "/CPU:0"
# Errors are measured against the largest value of each result.
_TOLERANCES = {"float32": 1e-4, "float16": 1e-2, "bfloat16": 4e-2}
_LOSS_TOLERANCE = 5e-3
_TIMING_SECONDS = 3

Trial = Callable[[], dict[str, Any]]


class Failure(Exception):
    pass


def run() -> Iterator[dict[str, Any]]:
    """Yields the plan, and then each trial's result."""
    tf = import_tensorflow()
    state = _native.query("state")
    if not state["devices"] or not tf.config.list_logical_devices("GPU"):
        cause = state["problem"] or "TensorFlow did not load the plugin"
        raise CommandError(f"there is no GPU to test: {cause}. Run: tensorflow-directml doctor")
    from .cases import CASES, HALVES

    (adapter,) = [each for each in _api.adapters() if each.device == 0]
    trials: dict[str, Trial] = {}
    for case in CASES:
        trials[case.name] = functools.partial(_by_plain_shaders, tf, case)
        if case.is_product and case.dtype != "bfloat16" and adapter.backend == "d3d12":
            trials[f"{case.name}, DirectML"] = functools.partial(_by_directml, tf, case)
        if case.is_product and case.dtype in HALVES:
            trials[f"{case.name}, matrix units"] = functools.partial(by_matrix_units, tf, case)
    trials["training"] = functools.partial(_train, tf)
    for dtype in ("float32", *HALVES):
        trials[f"product speed, {dtype}"] = functools.partial(time_product, tf, dtype)
    trials["speed"] = functools.partial(_time, tf)
    yield {"adapter": adapter.name, "backend": adapter.backend, "trials": list(trials)}
    for name, trial in trials.items():
        yield {"name": name, **attempt(trial)}


def attempt(trial: Trial) -> dict[str, Any]:
    try:
        return {"status": "passed", **trial()}
    except Failure as failure:
        return {"status": "failed", "detail": str(failure)}
    except Exception as error:
        return {"status": "failed", "detail": summarise(error)}


@contextlib.contextmanager
def _on_the_gpu(tf: Any) -> Iterator[None]:
    before = _api.stats().dispatches
    with tf.device(GPU):
        yield
    if _api.stats().dispatches == before:
        raise Failure("nothing ran on the GPU")


@contextlib.contextmanager
def _forced(**settings: str) -> Iterator[None]:
    override = _native.library().tfdml_override
    for name, value in settings.items():
        override(name.encode(), value.encode())
    try:
        yield
    finally:
        for name in settings:
            override(name.encode(), b"")


def _by_plain_shaders(tf: Any, case: Case) -> dict[str, Any]:
    with _forced(directml="0", matrix_units="0"):
        return compare(tf, case)


def _why_no_matrix_units(dtype: str) -> str:
    """Empty if the plugin would use them. Units that it has found wrong are not tried again."""
    units = _native.query("matrix_units")[0]
    if dtype in units["dtypes"]:
        return ""
    return f"they do not take {dtype}" if units["in_use"] else str(units["state"])


def by_matrix_units(tf: Any, case: Case) -> dict[str, Any]:
    if reason := _why_no_matrix_units(case.dtype):
        return {"status": "skipped", "detail": reason}
    before = _native.query("stats")["matrix_dispatches"]
    with _forced(directml="0", matrix_units="1"):
        result = compare(tf, case)
    if _native.query("stats")["matrix_dispatches"] == before:
        raise Failure("nothing ran on the matrix units")
    return result


def _by_directml(tf: Any, case: Case) -> dict[str, Any]:
    before = _native.query("stats")["directml_dispatches"]
    with _forced(directml="1"):
        result = compare(tf, case)
    if _native.query("stats")["directml_dispatches"] > before:
        return result
    (state,) = [each["state"] for each in _native.query("directml") if each["device"] == 0]
    reason = "DirectML declined it, or failed the plugin's trial" if state == "in use" else state
    return {"status": "skipped", "detail": f"the shaders ran it: {reason}"}


def compare(tf: Any, case: Case) -> dict[str, Any]:
    import numpy as np

    with tf.device(CPU):
        expected = _evaluate(tf, case, "float32")
    with _on_the_gpu(tf):
        actual = _evaluate(tf, case, case.dtype)
    tolerance, worst = _TOLERANCES[case.dtype], 0.0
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


def _evaluate(tf: Any, case: Case, dtype: str) -> list[Any]:
    import numpy as np

    random = np.random.default_rng(0)

    def draw(shape: Any) -> Any:
        values = random.normal(size=shape).astype(tf.as_dtype(case.dtype).as_numpy_dtype)
        return tf.identity(values.astype(tf.as_dtype(dtype).as_numpy_dtype))

    inputs = [draw(shape) for shape in case.shapes]
    with tf.GradientTape() as tape:
        tape.watch(inputs if case.gradients else [])
        results = tf.nest.flatten(case.compute(*inputs))
    if case.gradients:
        targets = [result for result in results if result.dtype.is_floating]
        results += tape.gradient(targets, inputs, [draw(tuple(each.shape)) for each in targets])
    return [result.numpy() for result in results]


def _network(tf: Any, batch: int, side: int, width: int) -> Callable[[], float]:
    """A training step of a small convolutional network, the same at every call of this."""
    import numpy as np

    layers, random = tf.keras.layers, np.random.default_rng(0)
    model = tf.keras.Sequential(
        [
            tf.keras.Input((side, side, 3)),
            layers.Conv2D(width, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(2 * width, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(10),
        ]
    )
    model.set_weights([random.normal(0, 0.05, weight.shape) for weight in model.get_weights()])
    loss = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(tf.keras.optimizers.Adam(), loss)
    images = tf.identity(random.normal(size=(batch, side, side, 3)).astype("float32"))
    labels = tf.identity(random.integers(10, size=batch))
    step = tf.function(lambda: model.train_step((images, labels))["loss"], autograph=False)
    return lambda: float(step())


def _train(tf: Any) -> dict[str, Any]:
    def losses() -> list[float]:
        step = _network(tf, batch=32, side=12, width=8)
        return [step() for _ in range(20)]

    with tf.device(CPU):
        expected = losses()
    with _on_the_gpu(tf):
        actual = losses()
    for number, (ours, theirs) in enumerate(zip(actual, expected), 1):
        if not abs(ours - theirs) <= _LOSS_TOLERANCE * theirs:
            raise Failure(f"the loss at step {number} is {ours:.4f}, and the CPU's {theirs:.4f}")
    if not actual[-1] < actual[0]:
        raise Failure("the loss did not fall")
    return {"detail": f"the loss fell from {actual[0]:.3f} to {actual[-1]:.3f}, as on the CPU"}


def _median_seconds(run: Callable[[], object], patience: float) -> float:
    run()  # Traces the graph and creates the pipelines.
    times: list[float] = []
    while sum(times) < patience:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_product(tf: Any, dtype: str) -> dict[str, Any]:
    [kind] = [each.kind for each in _api.adapters() if each.device == 0]
    side = 512 if kind == "software" else 2048

    def rate(matrix_units: str) -> str:
        with _on_the_gpu(tf), _forced(matrix_units=matrix_units):
            x = tf.cast(tf.random.stateless_normal([side, side], [1, 2]), dtype)
            seconds = _median_seconds(lambda: (x @ x)[0].numpy(), _TIMING_SECONDS / 3)
        return f"{2 * side**3 / seconds * 1e-9:,.1f} GFLOPS"

    detail = f"{rate('0')} at {side} a side"
    if not _why_no_matrix_units(dtype):
        detail += f", and {rate('1')} on the matrix units"
    return {"detail": detail}


def _time(tf: Any) -> dict[str, Any]:
    def step_seconds() -> float:
        return _median_seconds(_network(tf, batch=64, side=32, width=64), _TIMING_SECONDS)

    with tf.device(CPU):
        cpu = step_seconds()
    with _on_the_gpu(tf):
        gpu = step_seconds()
    detail = f"a training step takes {gpu * 1e3:.1f} ms, and {cpu * 1e3:.1f} ms on the CPU"
    return {"detail": detail, "speedup": cpu / gpu}
