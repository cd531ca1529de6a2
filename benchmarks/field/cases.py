"""What the kit checks: `selftest`'s families of kernels, and those that only a graph has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow_directml._cli.jobs import cases, trials

from benchmarks.field import steps
from benchmarks.field.kit.workloads import QUICK


@dataclass(frozen=True)
class Check:
    name: str
    #: Takes the dtype to work in, and gives what is to be recorded, which gives tensors.
    prepare: Callable[[str], Callable[[], Any]]
    dtype: str = "float32"
    tolerance: float = 1e-4
    is_product: bool = False


def _of_selftest(case: cases.Case, traced: bool = False) -> Check:
    def prepare(dtype: str) -> Callable[[], Any]:
        return lambda: trials.evaluate(tf, case, dtype, traced)

    return Check(case.name, prepare, case.dtype, trials.TOLERANCES[case.dtype], case.is_product)


def _attention(query: Any, key: Any, value: Any) -> Any:
    scores = tf.matmul(query, key, transpose_b=True) * 0.125
    return tf.nn.softmax(tf.where(np.tri(150, dtype=bool), scores, -1e4)) @ value


def _dense_and_norm(x: Any, kernel: Any, bias: Any) -> Any:
    hidden = tf.nn.gelu(x @ kernel * 0.1 + bias)
    centred = hidden - tf.reduce_mean(hidden, 1, keepdims=True)
    return centred * tf.math.rsqrt(tf.reduce_mean(centred**2, 1, keepdims=True) + 1e-3)


def _signals_and_solves(x: Any, square: Any) -> Any:
    spectrum = tf.signal.rfft(x)
    definite = tf.matmul(square, square, transpose_a=True) + 40 * tf.eye(37)
    solves = tf.linalg.cholesky(definite), tf.linalg.inv(definite), tf.linalg.qr(square).r
    return tf.math.real(spectrum), tf.math.imag(spectrum), *solves


def _exact(dtype: str) -> Callable[[], Any]:
    """Quotients and roots are correctly rounded, and special values come through."""
    special = [0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 49, 3e-5]
    numbers = np.concatenate([special, np.arange(1, 120)]).astype(dtype)

    def compute() -> Any:
        x, y = tf.constant(numbers[:, None]), tf.constant(numbers)
        halves = tf.cast(tf.cast(x * y * 1e-3, tf.float32), tf.float16)
        return x / y, x * y // y, tf.maximum(x, y), tf.sqrt(y * y), tf.cast(halves, x.dtype)

    return compute


def _step_of(name: str) -> Check:
    def prepare(_: str) -> Callable[[], Any]:
        step = steps.make(QUICK[name], "float32")
        step.run()

        def compute() -> Any:
            step.run()
            # Together, as rounding is all that moves some of them.
            return tf.concat([tf.reshape(each.value, [-1]) for each in step.weights], 0)

        return compute

    return Check(f"two training steps of a small {name}", prepare)


def all_checks() -> Iterator[Check]:
    # The copies alone would take 30 MB.
    yield from (_of_selftest(case) for case in cases.CASES if case.name != "copies")
    yield _of_selftest(
        cases.Case("transforms and solves", [(5, 360), (37, 37)], _signals_and_solves, False)
    )
    for dtype in ("float32", *cases.HALVES):
        heads, layer = [(2, 150, 40)] * 3, [(131, 96), (96, 72), (72,)]
        for name, shapes, compute in (
            ("attention", heads, _attention),
            ("generated kernels", layer, _dense_and_norm),
        ):
            case = cases.Case(f"{name}, {dtype}", shapes, compute, dtype=dtype, is_product=True)
            yield _of_selftest(case, traced=True)
    for dtype in ("float32", "float64"):
        yield Check(f"division and special values, {dtype}", _exact, dtype, 0)
    yield from map(_step_of, ("resnet50", "lstm"))
