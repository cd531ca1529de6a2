"""Tensors that span buffers. `--small-buffers` runs any other test with them."""

import re

import keras
import numpy as np
import pytest
import tensorflow as tf
import tensorflow_directml
from keras import layers

from tests import validation
from tests.counting import counting
from tests.overrides import no_fallback, small_buffers

pytestmark = pytest.mark.usefixtures("gpu")
RANDOM = np.random.default_rng(0)
ROWS = RANDOM.integers(0, 150, 70)


def scattered(x):
    variable = tf.Variable(x)
    variable.scatter_add(tf.IndexedSlices(x[:70], ROWS))
    variable.scatter_update(tf.IndexedSlices(x[:2], [149, 3]))
    return variable.read_value()


def sparse_step(x):
    weights, squares = tf.Variable(x), tf.Variable(x * x + 1)
    tf.raw_ops.ResourceSparseApplyAdagrad(
        var=weights.handle, accum=squares.handle, lr=0.1, grad=x[:20], indices=ROWS[:20]
    )
    return weights.read_value()


def fused(x):
    centred = x - tf.reduce_mean(x, 0)
    return centred / tf.reduce_sum(centred * centred), tf.reduce_max(tf.exp(x), 1)


CUT = {
    "elementwise": lambda x: tf.where(x > 0, tf.tanh(x) + x[0], tf.cast(x < -1, x.dtype)),
    "movement": lambda x: [
        tf.transpose(x),
        tf.concat([x, x[::-1]], 1),
        tf.pad(x, [[1, 2], [4, 0]]),
    ],
    "reductions": lambda x: [tf.reduce_sum(x, axis) for axis in (0, 1, None)] + [tf.argmax(x, 1)],
    "norms": lambda x: [tf.nn.l2_loss(x), tf.math.reduce_euclidean_norm(x, 0), tf.reduce_mean(x)],
    "softmax": lambda x: [
        tf.nn.softmax(x),
        tf.nn.sparse_softmax_cross_entropy_with_logits(np.arange(150) % 37, x),
    ],
    "products": lambda x: [
        tf.matmul(x, x, transpose_a=True),
        tf.matmul(x, x[:60], transpose_b=True),
    ],
    "gather": lambda x: tf.gather(x, ROWS),
    "scatter": scattered,
    "segments": lambda x: tf.math.unsorted_segment_sum(x[:70], ROWS, 150),
    "sparse step": sparse_step,
    "random": lambda x: tf.random.stateless_truncated_normal([150, 37], [1, 2]),
    "random integers": lambda x: tf.random.stateless_uniform([150, 37], [1, 2], 0, 9, tf.int64),
    "fused": tf.function(fused, autograph=False),
}


def assert_like_the_cpu(function, x):
    with tf.device("CPU"):
        expected = function(tf.constant(x))
    with small_buffers():
        results = function(tf.constant(x))
        for got, want in zip(*map(tf.nest.flatten, (results, expected)), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-5, atol=3e-5)


@pytest.mark.parametrize("name", CUT)
def test_work_is_cut_and_stays_on_the_gpu(name):
    with no_fallback():
        assert_like_the_cpu(CUT[name], RANDOM.normal(size=(150, 37)).astype("float32"))


def test_what_cannot_be_cut_falls_back():
    before = tensorflow_directml.stats().fallbacks.get("Cumsum", 0)
    assert_like_the_cpu(tf.cumsum, RANDOM.normal(size=(150, 37)).astype("float32"))
    assert tensorflow_directml.stats().fallbacks["Cumsum"] == before + 1


def test_all_pages_are_freed():
    with small_buffers():
        tf.ones([150, 37]) * 2
        before = tensorflow_directml.memory_info()[0].in_use
        tf.reduce_sum(tf.ones([150, 37]) * 2).numpy()
        assert tensorflow_directml.memory_info()[0].in_use == before


def decoder(words, width):
    keras.utils.set_random_seed(0)
    tokens = keras.Input((None,), dtype="int32")
    x = layers.Dense(8, "tanh")(layers.Embedding(words, width)(tokens))
    model = keras.Model(tokens, layers.Dense(words)(x))
    model.compile(keras.optimizers.SGD(1.0), keras.losses.SparseCategoricalCrossentropy(True))
    return model


def check_a_step_of_a_decoder(words, width, length, folder):
    tokens = RANDOM.integers(0, words, (2, length + 1))
    tokens[:, :2] = [0, words - 1]

    def trained():
        model = decoder(words, width)
        return model, model.train_on_batch(tokens[:, :-1], tokens[:, 1:])

    def summary(model):
        table, *others = model.weights
        return [tf.gather(table, tokens[0]).numpy(), *(each.numpy() for each in others)]

    with tf.device("CPU"):
        model, expected_loss = trained()
        expected = summary(model)
    del model
    keras.backend.clear_session()
    with no_fallback(), counting() as work:
        model, loss = trained()
        model.save_weights(folder / "decoder.weights.h5")
        model.weights[0].assign(tf.zeros(model.weights[0].shape))
        model.load_weights(folder / "decoder.weights.h5")
    assert work.dispatches > 0
    np.testing.assert_allclose(loss, expected_loss, rtol=1e-5)
    for got, want in zip(summary(model), expected, strict=True):
        np.testing.assert_allclose(got, want, atol=2e-6)


def test_a_decoder_trains_saves_and_loads(tmp_path):
    with small_buffers():
        check_a_step_of_a_decoder(300, 24, 6, tmp_path)


@pytest.mark.huge
def test_so_does_one_whose_embedding_and_logits_pass_2_gib(tmp_path):
    check_a_step_of_a_decoder(256_000, 2112, 1056, tmp_path)
    # The plugin relies on lavapipe's taking longer bindings than it says.
    reported = set(re.findall(r"\[ (\S+) \] \|", validation.take_messages()))
    assert reported <= {"VUID-VkWriteDescriptorSet-descriptorType-00333"}
