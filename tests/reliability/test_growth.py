"""Memory stays level in long loops."""

import gc
import os
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tensorflow_directml

from tests.reliability.forks import run
from tests.reliability.training import Run, X, Y


def steps():
    training = Run("")
    return lambda index: training.update(X, Y).numpy()


def shapes():
    def layer_of_a_new_shape(index):
        # 71 and 73 are coprime, so 5,183 shapes pass before one comes again.
        x = tf.constant(np.ones((1 + index % 71, 1 + index % 73), "f"))
        with tf.GradientTape() as tape:
            tape.watch(x)
            loss = tf.reduce_sum(tf.nn.softmax(tf.matmul(x, x, transpose_b=True)))
        tape.gradient(loss, x).numpy()

    return layer_of_a_new_shape


def models():
    import keras

    def build_and_drop(index):
        layers = [keras.Input([6]), keras.layers.Dense(512, "relu"), keras.layers.Dense(512)]
        model = keras.Sequential([*layers, keras.layers.Dense(4)])
        model.compile("adam", "mse")
        model.train_on_batch(X, Y)
        keras.backend.clear_session()

    return build_and_drop


def measure(loop, device, warm_up, count):
    """The process's, the live and the reserved bytes, before and after."""
    if device == "CPU":
        tf.config.set_visible_devices([], "GPU")
    turn, readings = loop(), []
    for indices in (range(warm_up), range(warm_up, warm_up + count)):
        for index in indices:
            turn(index)
        gc.collect()
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        memory = tensorflow_directml.memory_info()[0]
        readings.append((resident, memory.in_use, memory.reserved))
    assert (tensorflow_directml.stats().dispatches > count) == (device == "GPU")
    return np.array(readings) / 2**20


@pytest.mark.parametrize("loop", [steps, shapes])
def test_device_memory_stays_level(loop):
    before, after = run(measure, loop, "GPU", 5, 100).result()
    assert list(after[1:]) == list(before[1:])


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("loop", "warm_up", "count"), [(steps, 500, 20_000), (shapes, 150, 5_000), (models, 3, 30)]
)
def test_memory_grows_under_two_percent(loop, warm_up, count):
    gpu, cpu = (
        run(measure, loop, device, warm_up, count, validate=False).result()
        for device in ("GPU", "CPU")
    )
    print(f"MB resident, in use and reserved:\n{gpu.round(2)}\nand on the CPU: {cpu[:, 0]}")
    process, _, reserved = gpu[1] - gpu[0]
    assert process - (cpu[1, 0] - cpu[0, 0]) < 0.02 * gpu[0, 0]
    assert reserved < 0.02 * gpu[0, 2]
