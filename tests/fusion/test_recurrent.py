"""Keras's LSTM and GRU run as one op in its own steps, and give what their loop does."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from tests.counting import counting
from tests.overrides import override
from tests.sweeps import first_of

pytestmark = pytest.mark.usefixtures("gpu")
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(4, 6, 3)).astype("float32")
# Holes, padding at either end, and nothing at all.
HOLED = (
    X * np.array([[1, 0, 1, 1, 0, 1], [0, 0, 1, 1, 1, 1], [1, 1, 1, 0, 0, 0], [0] * 6])[..., None]
)


class Slope(layers.Layer):
    """A layer that takes a gradient itself, so that training needs the second."""

    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def build(self, shape):
        self.inner.build(shape)

    def call(self, x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = self.inner(x)
        return tape.gradient(y, x)


NETWORKS = {
    "lstm": lambda: layers.LSTM(4, return_state=True),
    "gru backwards": lambda: layers.GRU(5, return_sequences=True, go_backwards=True),
    "zeros for the mask": lambda: layers.LSTM(3, zero_output_for_mask=True),
    "both ways": lambda: layers.Bidirectional(layers.GRU(4, return_state=True)),
    "sequences both ways": lambda: layers.Bidirectional(layers.LSTM(5, return_sequences=True)),
    "dropout": lambda: layers.Bidirectional(layers.LSTM(4, dropout=0.5, seed=1)),
}


def build(make, masks=False, shape=X.shape[1:]):
    keras.utils.set_random_seed(0)
    x = keras.Input(shape)
    hidden = layers.Dense(3, use_bias=False)(x)
    outputs = tf.nest.flatten(make()(layers.Masking()(hidden) if masks else hidden))
    model = keras.Model(x, sum(keras.ops.mean(layers.Flatten()(each) ** 3, 1) for each in outputs))
    model.compile(keras.optimizers.SGD(1.0), "mse")
    return model


def trained(model, x):
    model.train_on_batch(x, np.ones(len(x)))
    with counting() as work:
        loss = model.train_on_batch(x, np.ones(len(x)))
    return [loss, model.predict_on_batch(x), *model.get_weights()], work


def assert_like_the_cpu(make, x=X, **options):
    with tf.device("CPU"):
        expected, _ = trained(build(make, **options), x)
    results, _ = trained(build(make, **options), x)
    for got, want in zip(results, expected, strict=True):
        np.testing.assert_allclose(got, want, atol=2e-6, rtol=1e-5)


@pytest.mark.parametrize("masks", first_of([True, False], 1))
@pytest.mark.parametrize("name", NETWORKS)
def test_training_matches_the_loop(name, masks):
    assert_like_the_cpu(NETWORKS[name], HOLED if masks else X, masks=masks)


@pytest.mark.parametrize(
    "make",
    [
        lambda: layers.Bidirectional(layers.LSTM(72, return_sequences=True)),
        lambda: layers.GRU(12, return_state=True, go_backwards=True),
    ],
)
def test_a_real_card_takes_many_steps_in_one_dispatch(make):
    def dispatches(steps):
        x = np.ones((2, steps, 3), "float32")
        return trained(build(make, shape=x.shape[1:]), x)[1].dispatches

    with override("features", "hardware"):
        assert_like_the_cpu(make, np.concatenate([HOLED, X[:1]]), masks=True)
        assert dispatches(12) == dispatches(4)


def test_a_long_sequence_takes_several_such_dispatches():
    x = RANDOM.normal(size=(1, 260, 3)).astype("float32")
    with override("features", "hardware"):
        assert_like_the_cpu(lambda: layers.LSTM(4, return_sequences=True), x, shape=x.shape[1:])


@pytest.mark.parametrize("kind", first_of([layers.GRU, layers.LSTM], 1))
def test_second_gradients(kind):
    assert_like_the_cpu(lambda: Slope(kind(4)))


@pytest.mark.parametrize("name", ["lstm", "both ways"])
def test_a_step_takes_four_dispatches_in_training(name):
    def dispatches(steps):
        x = np.ones((2, steps, 3), "float32")
        return trained(build(NETWORKS[name], shape=x.shape[1:]), x)[1].dispatches

    assert dispatches(12) - dispatches(4) == 8 * 4
    with override("fusion", 0):
        assert dispatches(5) - dispatches(4) > 20


def test_a_batch_of_unknown_size_takes_the_loop_only_if_it_is_large(monkeypatch):
    from tensorflow_directml.compat.for_keras import keras3_fused_rnn

    def fitted():
        model = build(NETWORKS["sequences both ways"], masks=True)
        with counting() as work:
            model.fit(HOLED, np.ones(4), batch_size=3, shuffle=False, verbose=0)
        return np.concatenate([each.ravel() for each in model.get_weights()]), work.dispatches

    by_op, few = fitted()
    monkeypatch.setitem(keras3_fused_rnn._MOST_GATE_BYTES, True, 1)
    by_loop, many = fitted()
    np.testing.assert_allclose(by_op, by_loop, atol=2e-6)
    assert 2 * few < many


def test_mixed_precision():
    def predicted(policy):
        model = build(lambda: layers.Bidirectional(layers.LSTM(4, dtype=policy), dtype=policy))
        return trained(model, X)[0][1].astype("float32")

    np.testing.assert_allclose(predicted("mixed_float16"), predicted("float32"), atol=2**-10)


def test_what_is_exported_has_the_loop(tmp_path):
    model = build(NETWORKS["both ways"])
    trained(model, X)
    model.export(tmp_path, verbose=False)
    assert b"_Dml" not in (tmp_path / "saved_model.pb").read_bytes()
