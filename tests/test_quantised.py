"""Keras's quantised layers predict and fine-tune on the GPU, with the CPU's values."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.overrides import no_fallback
from tests.sweeps import first_of

pytestmark = pytest.mark.usefixtures("gpu")
layers = keras.layers
FLOAT8 = tf.dtypes.experimental.float8_e4m3fn


def quantised_model(mode):
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input((5,), dtype="int64"),
            layers.Embedding(30, 16),
            layers.Dense(24, "relu"),
            # Keras has a product and a reshape for the first of these, and none for the second.
            layers.EinsumDense("abc,cde->abde", (5, 3, 8), bias_axes="de"),
            layers.EinsumDense("abde,edf->abf", (5, 6)),
        ]
    )
    model.quantize(mode)
    for layer in model.layers if mode != "float8" else ():
        layer.enable_lora(2)
    return model


def fine_tune(mode):
    """The outputs after each of two steps, and what the second step took."""
    model, optimizer = quantised_model(mode), keras.optimizers.SGD(0.1)
    ids = tf.identity(np.random.default_rng(0).integers(0, 30, (4, 5)))

    @tf.function(autograph=False)
    def step(ids):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((model(ids, training=True) - 1) ** 2)
        optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
        return model(ids)

    first = step(ids).numpy()
    with counting() as work:
        second = step(ids).numpy()
    return np.stack([first, second]), work


@pytest.mark.parametrize("mode", first_of(["float8", "int8", "int4"], 1))
def test_fine_tuning_reads_back_only_its_result(mode):
    with tf.device("/CPU:0"):
        want, _ = fine_tune(mode)
    got, work = fine_tune(mode)
    assert not np.allclose(want[0], want[1])
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-4 * np.abs(want).max())
    # int4 keeps indices in variables, so its call also waits for their check.
    assert (work.readbacks, work.fallbacks) == (1 + (mode == "int4"), {})


def test_sums_that_are_also_wanted_as_integers_stay_exact():
    x = np.random.default_rng(0).integers(100, 128, (2, 3000), np.int8)

    @tf.function
    def both(x):
        sums = tf.reshape(tf.matmul(x, x, transpose_b=True, output_type=tf.int32), [-1])
        return sums, tf.cast(sums, tf.float32)

    exact = (x.astype(np.int32) @ x.T.astype(np.int32)).ravel()
    with no_fallback():
        sums, floats = both(tf.identity(x))
    np.testing.assert_array_equal(sums, exact)
    np.testing.assert_array_equal(floats, exact.astype(np.float32))


@pytest.mark.parametrize("kept", [False, True])
def test_float8_that_is_widened_to_another_float(kept):
    def function(x):
        narrow = tf.cast(3 * x, FLOAT8)
        return [tf.cast(narrow, tf.bfloat16), *[narrow] * kept]

    x = np.linspace(-170, 170, 999, dtype=np.float32)
    with tf.device("/CPU:0"):
        expected = function(tf.constant(x))
    for got, want in zip(tf.function(function)(tf.identity(x)), expected, strict=True):
        np.testing.assert_array_equal(*(each.numpy().astype(np.float32) for each in (got, want)))
