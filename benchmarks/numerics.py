"""Fourier transforms, factorisations and int8 products, each at a batch and at ten times that."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks.case import Case, Workload, normal


def fourier(name: str, function: Callable[..., Any], batch: int, *lengths: int) -> Case:
    is_real = name.startswith("real")

    def build() -> Workload:
        x = normal(batch, *lengths)
        return Workload(lambda: function, [x if is_real else x + 1j * x[..., ::-1]])

    # The customary count, whatever the method.
    points = math.prod(lengths)
    work = (2.5 if is_real else 5) * points * math.log2(points) * batch
    return Case(f"fft/{name}-batch{batch}", work, "GFLOPS", build, tolerance=1e-5)


def cholesky(batch: int, side: int) -> Case:
    def build() -> Workload:
        x = normal(batch, side, side)
        matrices = x @ x.swapaxes(1, 2) / side + np.eye(side, dtype=np.float32)
        return Workload(lambda: tf.linalg.cholesky, [matrices])

    return Case(f"cholesky/{side}-batch{batch}", batch * side**3 / 3, "GFLOPS", build)


def int8_product(rows: int, side: int) -> Case:
    def build() -> Workload:
        rng = np.random.default_rng(0)
        inputs = [rng.integers(-127, 128, (count, side), np.int8) for count in (rows, side)]
        return Workload(lambda: functools.partial(tf.matmul, output_type=tf.int32), inputs)

    return Case(f"int8-product/{side}-batch{rows}", 2 * rows * side**2, "GOPS", build, tolerance=0)


CASES = [
    case
    for times in (1, 10)
    for case in (
        fourier("1024", tf.signal.fft, 400 * times, 1024),
        fourier("prime-1021", tf.signal.fft, 100 * times, 1021),
        fourier("real-400", tf.signal.rfft, 3000 * times, 400),
        fourier("512x512", tf.signal.fft2d, 2 * times, 512, 512),
        cholesky(100 * times, 32),
        cholesky(times, 512),
        int8_product(128 * times, 1024),
    )
]
CASES.sort(key=lambda case: case.name)
