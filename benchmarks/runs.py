"""A workload on a device of TensorFlow's. It needs no plugin, so another TensorFlow can run it."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks.case import Workload


def tensorflow_runs(
    workload: Workload, device: str, dtype: str = "float32"
) -> tuple[Callable[[], Any], Callable[[], Any]]:
    """One run whose tensors stay on the device, and one that starts and ends on the host."""

    def tensor(array: Any) -> Any:
        with tf.device("/CPU:0"):
            return (
                tf.cast(tf.constant(array), dtype)
                if array.dtype == np.float32
                else tf.constant(array)
            )

    on_host = list(map(tensor, workload.inputs))
    with tf.device(device):
        function = workload.prepare(*(tf.identity(tensor(each)) for each in workload.constants))
        on_device = list(map(tf.identity, on_host))
        marker = tf.identity(1.0)

    def resident() -> Any:
        with tf.device(device):
            output = function(*on_device)
            # The queue is in order, so this one value arrives after all the work is done.
            tf.raw_ops.Identity(input=marker).numpy()
        return output

    def with_copies() -> Any:
        with tf.device(device):
            return memoryview(function(*on_host))

    return resident, with_copies


def timed(run: Callable[[], Any]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start
