"""Products and convolutions through the DirectML double, which TF_DIRECTML_PATH must name."""

import contextlib
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_directml._native import query

from tests.overrides import override
from tests.windows.helpers import DOUBLE_VERSION, double
from tests.windows.training import assert_trains_like_the_cpu, convolutional, dense

COUNTERS = ("matmuls", "convolutions", "transposed_convolutions")
FORMS = ("biased", "rectified", "in_half_precision")
fuses = pytest.mark.skipif(sys.platform != "win32", reason="WSL has no compiler, and fuses no bias")


@pytest.fixture(autouse=True)
def _without_waiting_for_timings(gpu):
    with override("directml", 1):
        yield


@contextlib.contextmanager
def behaving(**controls):
    for name, value in controls.items():
        setattr(double(), name, value)
    try:
        yield
    finally:
        for name in controls:
            setattr(double(), name, 0)


@contextlib.contextmanager
def counting(names=COUNTERS):
    """Afterwards, how many dispatches of each sort the double ran, and how many our shaders did."""
    counts, ours = {name: getattr(double(), name) for name in names}, shader_dispatches()
    yield counts
    counts.update({name: getattr(double(), name) - counts[name] for name in names})
    counts["shaders"] = shader_dispatches() - ours


def shader_dispatches():
    return query("stats")["dispatches"] - query("stats")["directml_dispatches"]


def assert_like_the_cpu(function, *shapes, dtype="float32"):
    """Small whole numbers make every order of summing exact."""
    random = np.random.default_rng(0)
    arrays = [random.integers(-2, 3, shape).astype(dtype) for shape in shapes]
    with tf.device("/GPU:0"):
        got = function(*map(tf.identity, arrays)).numpy()
    with tf.device("/CPU:0"):
        want = function(*[array.astype("float32") for array in arrays]).numpy()
    np.testing.assert_array_equal(got, want)


IMAGE, FILTER, FEATURES = (4, 10, 10, 16), (3, 3, 16, 24), (4, 5, 5, 24)
WINDOW = {"strides": [1, 2, 2, 1], "padding": "SAME"}
OPERATORS = {
    "matmul": ("matmuls", tf.matmul, (96, 80), (80, 64)),
    "batched matmul": ("matmuls", tf.matmul, (3, 2, 24, 40), (3, 1, 40, 32)),
    "convolution": ("convolutions", lambda x, w: tf.nn.conv2d(x, w, **WINDOW), IMAGE, FILTER),
    "input gradient": (
        "transposed_convolutions",
        lambda w, dy: tf.compat.v1.nn.conv2d_backprop_input(IMAGE, w, dy, **WINDOW),
        FILTER,
        FEATURES,
    ),
    "filter gradient": (
        "convolutions",
        lambda x, dy: tf.compat.v1.nn.conv2d_backprop_filter(x, FILTER, dy, **WINDOW),
        IMAGE,
        FEATURES,
    ),
}


def test_it_is_reported():
    assert query("directml")[0] == {"device": 0, "version": DOUBLE_VERSION, "state": "in use"}


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("name", OPERATORS)
def test_an_operator_is_one_dispatch_and_is_compiled_once(name, dtype):
    counter, *problem = OPERATORS[name]
    with override("submit_budget_ms", 1e4):
        assert_like_the_cpu(*problem, dtype=dtype)
        compilations = double().compilations
        with counting() as counts:
            assert_like_the_cpu(*problem, dtype=dtype)
    assert counts == {**dict.fromkeys(COUNTERS, 0), counter: 1, "shaders": 0}
    assert double().compilations == compilations


@pytest.mark.parametrize("name", OPERATORS)
def test_a_smaller_budget_cuts_an_operator_until_shaders_take_it(name):
    counter, *problem = OPERATORS[name]
    pieces = []
    # The timings of a busy machine would change the estimates between one budget and the next.
    with override("learn_costs", 0):
        for halvings in range(32):
            with override("submit_budget_ms", 1e4 / 2**halvings), counting() as counts:
                assert_like_the_cpu(*problem)
            pieces.append(counts[counter])
            if not counts[counter]:
                break
    assert max(pieces) >= 4
    assert pieces[-1] == 0
    assert counts["shaders"] > 0


def test_shaders_take_a_shape_that_it_declines():
    assert_like_the_cpu(tf.matmul, (4, 4), (4, 4))
    with behaving(decline=True), counting() as declined:
        assert_like_the_cpu(tf.matmul, (17, 211), (211, 4))
    with counting() as accepted:
        assert_like_the_cpu(tf.matmul, (17, 212), (212, 4))
    assert (declined["matmuls"], accepted["matmuls"]) == (0, 2)  # Its trial is the other.


def dense_layer(x, weights, bias, activation=tf.nn.relu):
    return activation(tf.nn.bias_add(tf.matmul(x, weights), bias))


def convolutional_layer(x, weights, bias, activation=tf.nn.relu):
    return activation(tf.nn.bias_add(tf.nn.conv2d(x, weights, **WINDOW), bias))


@fuses
@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize(
    ("activation", "biased", "rectified"),
    [(tf.identity, 1, 0), (tf.nn.relu, 1, 1), (tf.nn.relu6, 0, 0)],
)
@pytest.mark.parametrize(
    ("layer", "shapes"),
    [(dense_layer, [(96, 80), (80, 64), (64,)]), (convolutional_layer, [IMAGE, FILTER, (24,)])],
)
def test_a_bias_and_a_relu_are_fused(layer, shapes, activation, biased, rectified, dtype):
    step = tf.function(lambda *inputs: layer(*inputs, activation), autograph=False)
    with override("submit_budget_ms", 1e4):
        assert_like_the_cpu(step, *shapes, dtype=dtype)
        with counting(FORMS) as counts:
            assert_like_the_cpu(step, *shapes, dtype=dtype)
    half = int(dtype == "float16")
    assert counts == dict(zip(FORMS, (biased, rectified, half)), shaders=1 - biased)


@fuses
def test_a_bias_is_cut_with_its_columns():
    step, pieces = tf.function(dense_layer, autograph=False), []
    with override("learn_costs", 0):
        while not pieces or pieces[-1]:
            with override("submit_budget_ms", 1e4 / 4 ** len(pieces)), counting(FORMS) as counts:
                assert_like_the_cpu(step, (4, 64), (64, 250), (250,))
            pieces.append(counts["biased"])
    assert max(pieces) >= 4


@fuses
def test_a_relu_that_loses_nan_is_not_fused():
    step = tf.function(dense_layer, autograph=False)
    x = np.ones((12, 21), "float32")
    x[3, 0] = np.nan
    with behaving(rectifies_nan=True), counting() as counts:
        result = step(x, tf.ones((21, 8)), tf.zeros(8)).numpy()
    assert np.isnan(result[3]).all() and (result[4] == 21).all()
    assert counts["matmuls"] == 4  # Two trials fused, one not, and the product.


@pytest.mark.parametrize(("depth", "in_half_precision"), [(6, 1), (6000, 0)])
def test_float16_sums_are_allowed_only_at_a_depth_that_bears_them(depth, in_half_precision):
    a, b = tf.ones((10, depth), tf.float16), tf.ones((depth, 14), tf.float16)
    with behaving(sums_in_float16=True), override("submit_budget_ms", 1e4):
        tf.matmul(a, b)
        with counting((*COUNTERS, *FORMS)) as counts:
            assert (tf.matmul(a, b).numpy() == depth).all()
    assert (counts["matmuls"], counts["in_half_precision"]) == (1, in_half_precision)


def test_it_gets_no_work_until_that_has_been_timed():
    with override("directml", ""):
        with counting() as small:
            for _ in range(10):
                assert_like_the_cpu(tf.matmul, (40, 41), (41, 42))
        with counting() as first:
            assert_like_the_cpu(tf.matmul, (408, 408), (408, 408))
        with counting() as later:
            for _ in range(30):
                assert_like_the_cpu(tf.matmul, (408, 408), (408, 408))
    assert (small["matmuls"], first["matmuls"]) == (0, 0)
    assert later["matmuls"] > 0


def test_the_cache_of_operators_is_bounded():
    compilations = double().compilations
    for depth in range(300, 1500):
        assert_like_the_cpu(tf.matmul, (1, depth), (depth, 1))
    assert double().compilations - compilations >= 1200
    assert double().live_operators <= 1024


def test_threads_share_it():
    def multiply(rows):
        assert_like_the_cpu(tf.matmul, (rows, 33), (33, 8))

    with counting() as counts, ThreadPoolExecutor(8) as pool:
        list(pool.map(multiply, range(1, 200)))
    assert counts["matmuls"] >= 199


def test_training_a_dense_model():
    with counting() as counts:
        assert_trains_like_the_cpu(dense)
    assert counts["matmuls"] >= 12 * 5  # Each step: two layers forward, and three gradients.


def test_training_a_convolutional_model():
    with counting() as counts:
        assert_trains_like_the_cpu(convolutional)
    assert counts["matmuls"] >= 12 * 6
    assert counts["convolutions"] >= 12 * 4
    assert counts["transposed_convolutions"] >= 12
