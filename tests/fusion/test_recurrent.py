"""Keras's LSTM and GRU run as one op, however they are called, and give what their loop does."""

import importlib

import keras
import numpy as np
import pytest
import tensorflow as tf
import tensorflow_directml
from keras import layers

from tests.counting import counting
from tests.overrides import override
from tests.sweeps import first_of, sweep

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

    # The drivers under Direct3D's rigs pass for real cards, where one dispatch takes many steps.
    is_software = tensorflow_directml.adapters()[0].kind == "software"
    assert dispatches(12) - dispatches(4) == 8 * 4 * is_software
    with override("fusion", 0):
        assert dispatches(5) - dispatches(4) > 20


def slopes(model, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = model(x, training=True)
        loss = tf.reduce_sum(y**2)
    return [y, *tape.gradient(loss, [x, *model.trainable_weights])]


def second_slopes(model, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        loss = tf.reduce_sum(slopes(model, x)[1] ** 2)
    return tape.gradient(loss, [x, *model.trainable_weights])


def forward_slope(model, x):
    with tf.autodiff.ForwardAccumulator(x, tf.ones_like(x)) as accumulator:
        y = model(x)
    return accumulator.jvp(y)


def traced(function):
    def call(model, x):
        spec = tf.TensorSpec([None, None, 3])
        return tf.function(lambda x: function(model, x), [spec], autograph=False)(x)

    return call


def by_graph_gradients(model, x):
    return tf.gradients(model(x, training=True) ** 2, [x])


# Each with whether the op takes the loop's place.
CALLS = {
    "function": (traced(slopes), True),
    "eager": (slopes, True),
    "inference": (traced(lambda model, x: model(x)), True),
    "tf.gradients": (traced(by_graph_gradients), True),
    "eager, second order": (second_slopes, False),
    "eager, forward mode": (forward_slope, False),
    "tape outside": (lambda model, x: slopes(Traced(model), x), False),
}


class Traced:
    def __init__(self, model):
        self.call, self.trainable_weights = tf.function(model), model.trainable_weights

    def __call__(self, x, training):
        return self.call(x, training=training)


def stack_of_layers(package):
    library = importlib.import_module(package)
    library.utils.set_random_seed(0)
    kinds = library.layers
    both = kinds.Bidirectional(kinds.GRU(2, return_sequences=True))
    last = kinds.LSTM(4, go_backwards=True)
    return library.Sequential([library.Input((None, 3)), kinds.Masking(), both, last])


WAYS = [(package, call) for call in CALLS for package in ("keras", "tf_keras")]


@pytest.mark.parametrize(("package", "call"), sweep(WAYS, sample=WAYS[:3]))
def test_any_way_of_calling_gets_the_op(package, call):
    function, is_fused = CALLS[call]
    x = tf.constant(HOLED, tf.float32)
    with tf.device("CPU"):
        expected = function(stack_of_layers(package), x)
    model = stack_of_layers(package)
    with counting() as short:
        results = function(model, x)
    for got, want in zip(*map(tf.nest.flatten, (results, expected)), strict=True):
        np.testing.assert_allclose(got, want, atol=2e-6, rtol=1e-5)
    if is_fused:
        with counting() as long:
            function(model, tf.concat([x, x], 1))
        # Three layers of six more steps, and a few sums that are now long enough to be split.
        assert (long.dispatches - short.dispatches) // (3 * 6) <= 4


def test_a_traced_function_keeps_the_loop_and_is_traced_once():
    model = stack_of_layers("keras")
    function = tf.function(lambda x: slopes(model, x), autograph=False)
    function(tf.constant(X))
    graph = function.get_concrete_function(tf.constant(X)).graph.as_graph_def()
    assert b"_Dml" not in graph.SerializeToString()
    assert function.experimental_get_tracing_count() == 1


def test_a_variable_is_read_between_its_updates():
    def observed(device):
        with tf.device(device):
            keras.utils.set_random_seed(0)
            layer = layers.LSTM(2)
            layer.build(X.shape)

            @tf.function(autograph=False)
            def twice(x):
                layer.cell.bias.assign_add(tf.ones(8))
                first = layer(x)
                layer.cell.bias.assign(tf.zeros(8))
                return first, layer(x)

            return twice(X)

    np.testing.assert_allclose(observed(None), observed("CPU"), atol=1e-6)


@pytest.mark.thorough
@pytest.mark.parametrize("sequences", [False, True])
def test_inference_on_a_large_batch_holds_few_steps_at_a_time(sequences):
    x = RANDOM.normal(size=(4096, 70, 3)).astype("float32")

    def predicted(device):
        with tf.device(device):
            keras.utils.set_random_seed(0)
            layer = layers.Bidirectional(layers.LSTM(16, return_sequences=sequences))
            return tf.function(layer)(x, mask=x[..., 0] > -1)

    np.testing.assert_allclose(predicted(None), predicted("CPU"), atol=2e-6)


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
