"""The CudnnRNN ops against Keras's generic cells, and the layers and saved models that use them."""

import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.ops import cudnn
from tests.overrides import has_float64, override

pytestmark = pytest.mark.usefixtures("gpu")
STEPS, BATCH, FEATURES = 5, 3, 6


def draw(mode, layers, directions, units, time_major=True, dtype="float32"):
    rng = np.random.default_rng([layers, directions, units])
    size = sum(map(np.prod, cudnn.canonical_shapes(mode, layers, directions, units, FEATURES)))
    shapes = [(STEPS, BATCH, FEATURES), *[(layers * directions, BATCH, units)] * 2]
    arrays = [rng.uniform(-1, 1, shape).swapaxes(0, not time_major) for shape in shapes]
    return [tf.cast(each, dtype) for each in (*arrays, rng.uniform(-0.5, 0.5, size))]


def with_gradients(function, inputs):
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs = [tf.cast(each, "float32") for each in function(*inputs)[:3]]
        weights = [np.random.default_rng(0).normal(size=each.shape) for each in outputs]
        loss = sum(tf.reduce_sum(each * by) for each, by in zip(outputs, weights, strict=True))
    gradients = tape.gradient(loss, inputs, unconnected_gradients="zero")
    return [tf.cast(each, "float32").numpy() for each in (*outputs, *gradients)]


def on_gpu(op, **attributes):
    def run(input, input_h, input_c, params):
        given = {"input": input, "input_h": input_h, "input_c": input_c, "params": params}
        return getattr(tf.raw_ops, op)(**given, **attributes)

    return run


def compare(op, mode, layers, directions, units, dtype="float32", **more):
    more |= {"rnn_mode": mode, "direction": ["unidirectional", "bidirectional"][directions - 1]}
    inputs = draw(mode, layers, directions, units, more.get("time_major", True), dtype)
    with tf.device("CPU"):
        wide = [tf.cast(each, "float32") for each in inputs]
        expected = with_gradients(lambda *given: cudnn.network(*given, **more), wide)
    with counting() as work:
        results = with_gradients(on_gpu(op, **more), inputs)
        predicted = on_gpu(op, is_training=False, **more)(*inputs)[0]
    assert not work.fallbacks
    np.testing.assert_array_equal(tf.cast(predicted, "float32"), results[0])
    # Each of the steps and layers rounds what it stores.
    epsilon = {"float32": 2**-23, "float16": 2**-10, "bfloat16": 2**-7}[dtype]
    for got, want in zip(results, expected, strict=True):
        np.testing.assert_allclose(
            got, want, atol=STEPS * layers * epsilon * max(abs(want).max(), 1)
        )


@pytest.mark.parametrize("mode", cudnn.GATES)
@pytest.mark.parametrize(
    ("op", "layers", "directions", "units", "more"),
    [
        ("CudnnRNN", 1, 1, 4, {}),
        ("CudnnRNNV2", 2, 2, 3, {}),
        ("CudnnRNNV3", 3, 1, 5, {"sequence_lengths": [5, 5, 5], "time_major": False}),
        ("CudnnRNNV3", 2, 2, 4, {"sequence_lengths": [2, 5, 0]}),
    ],
)
def test_values_and_gradients_match_keras_cells(op, mode, layers, directions, units, more):
    compare(op, mode, layers, directions, units, **more)


@pytest.mark.parametrize("features", ["", "hardware", "hardware,bare"])
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize(("mode", "units"), [("lstm", 4), ("gru", 3)])
def test_in_sixteen_bits(mode, units, dtype, features):
    with override("features", features):
        compare("CudnnRNNV3", mode, 2, 2, units, dtype, sequence_lengths=[4, 5, 1])


def test_dropout_comes_between_layers_and_its_gradient_drops_the_same():
    """Two layers that pass on what they are given, as it is positive."""
    units, eye, zero = 64, np.eye(64).ravel(), np.zeros(64 * 64)
    params = tf.constant(np.concatenate([eye, zero, eye, zero, np.zeros(4 * units)]), "float32")
    x, h = tf.ones([10, 8, units]), tf.zeros([2, 8, units])
    attributes = {"rnn_mode": "rnn_relu", "dropout": 0.25, "seed": 1}
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = on_gpu("CudnnRNN", **attributes)(x, h, h, params)[0]
    np.testing.assert_allclose(np.unique(y), [0, 4 / 3], rtol=1e-6)
    assert 0.22 < np.mean(y == 0) < 0.28
    np.testing.assert_array_equal(tape.gradient(y, x), y)
    kept = on_gpu("CudnnRNN", is_training=False, **attributes)(x, h, h, params)[0]
    np.testing.assert_array_equal(kept, x)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"params": np.zeros(7, "float32")}, r"params must have shape \[192\]"),
        ({"input": np.zeros((5, 3), "float32")}, "input must have three axes"),
        ({"input_c": np.zeros((1, 2, 4), "float32")}, "input_c must have shape"),
        ({"direction": "bidirectional"}, "no network of 0 layers"),
        ({"sequence_lengths": [1, 6, 1]}, "3 numbers from 0 to 5"),
        ({"dropout": 2.0}, "dropout"),
        ({"num_proj": 2}, "without num_proj"),
    ],
)
def test_bad_input_is_named(change, cause):
    given = dict(zip(("input", "input_h", "input_c", "params"), draw("lstm", 1, 1, 4), strict=True))
    with pytest.raises(tf.errors.OpError, match=cause):
        tf.raw_ops.CudnnRNNV3(**{"sequence_lengths": [5] * 3, **given, **change})


@pytest.mark.parametrize(("steps", "batch"), [(0, 3), (5, 0)])
def test_an_empty_input_leaves_the_state_and_has_no_gradient(steps, batch):
    x, h, c, params = draw("lstm", 1, 1, 4)
    inputs = [x[:steps, :batch], h[:, :batch], c[:, :batch], params]
    y, last_h, last_c, *_, d_params = with_gradients(on_gpu("CudnnRNN"), inputs)
    assert y.shape == (steps, batch, 4) and not d_params.any()
    np.testing.assert_array_equal([last_h, last_c], inputs[1:3])


@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_what_keras_traces_beside_cuda_gives_the_generic_result(kind, monkeypatch):
    import keras
    from keras.src.backend.tensorflow import rnn

    inner = getattr(keras.layers, kind)(4, return_sequences=True, use_cudnn=True)
    layer = keras.layers.Bidirectional(inner)
    x = np.random.default_rng(0).normal(size=(BATCH, STEPS, FEATURES)).astype("float32")
    mask = np.arange(STEPS) < np.array([[5], [2], [3]])
    expected = layer(x, mask=mask)
    monkeypatch.setattr(rnn, "_is_gpu_available", lambda: True)
    on_cuda = {"is_cuda_build": True, "is_rocm_build": False}
    monkeypatch.setattr(tf.sysconfig, "get_build_info", lambda: on_cuda)
    traced = tf.function(lambda: layer(x, mask=mask)).get_concrete_function()
    assert "CudnnRNNV3" in str(traced.graph.as_graph_def())
    np.testing.assert_allclose(traced(), expected, atol=1e-5)


def test_a_keras_2_saved_model_predicts_and_fine_tunes(run_python, tmp_path):
    code = """
    import sys, numpy as np, tensorflow as tf, tf_keras as keras
    if sys.argv[2] == "save":
        layers = [keras.layers.LSTM(3, return_sequences=True), keras.layers.GRU(2)]
        keras.Sequential([keras.Input((4, 2)), *layers]).save(sys.argv[1])
    model = tf.saved_model.load(sys.argv[1])

    @tf.function
    def step(x):
        with tf.GradientTape() as tape:
            y = model(x)
        return [y, *tape.gradient(y, model.trainable_variables)]

    results = np.concatenate([np.ravel(each) for each in step(tf.ones([2, 4, 2]))])
    if sys.argv[2] == "save":
        np.save(sys.argv[1] + "/expected.npy", results)
    else:
        assert "GPU" in model.variables[0].device
        np.testing.assert_allclose(results, np.load(sys.argv[1] + "/expected.npy"), atol=1e-5)
    """
    run_python(code, tmp_path, "save", DML_VISIBLE_DEVICES="-1")
    run_python(code, tmp_path, "run")


# TensorFlow cannot trace it in float64 on any device.
@pytest.mark.parametrize(
    ("dtype", "in_graph"), [("float32", False), ("float32", True), ("float64", False)]
)
def test_ctc_loss_with_sparse_labels(dtype, in_graph):
    def loss_and_gradient(logits):
        labels = tf.SparseTensor([[0, 0], [0, 1], [1, 0]], [3, 3, 1], [2, 2])
        with tf.GradientTape() as tape:
            tape.watch(logits)
            loss = tf.nn.ctc_loss(labels, logits, None, [6, 4], blank_index=2)
        return loss, tape.gradient(loss, logits)

    logits = tf.constant(np.random.default_rng(0).normal(size=(6, 2, 4)), dtype)
    with tf.device("CPU"):
        expected = loss_and_gradient(logits)
    with counting() as work:
        results = (tf.function(loss_and_gradient) if in_graph else loss_and_gradient)(logits)
    # Without float64, TensorFlow places it on the CPU.
    assert ("CTCLoss" in work.fallbacks) == (dtype == "float64" and has_float64())
    for got, want in zip(results, expected, strict=True):
        np.testing.assert_allclose(got, want, atol=1e-5)


def test_keras_ctc_does_not_wait_at_each_step():
    import keras

    model = keras.Sequential([keras.Input((24, 3)), keras.layers.Dense(5)])
    model.compile("sgd", "ctc")
    batch = np.ones((2, 24, 3), "float32"), np.array([[1, 2, 0], [4, 4, 3]])
    model.train_on_batch(*batch)
    with counting() as work:
        model.train_on_batch(*batch)
    assert work.readbacks <= 5
