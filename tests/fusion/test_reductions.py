"""Reductions, views and updates in fused ops agree with the unfused graph, and move less."""

import random

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow_directml._native import query

from tests.fusion.comparing import compare, run, without_reassociation
from tests.ops.sample import reseed, values, with_specials
from tests.sweeps import first_of

pytestmark = pytest.mark.usefixtures("gpu")

SHAPES = [
    (6, 8),
    (3, 5, 7),
    (2, 3, 4, 8),
    (2, 0, 4),
    (1, 5, 1),
    # Lines that take several chunks, across and along, with quads and without.
    (3001, 12),
    (3, 20_004),
    (5, 701, 3),
    (70_001,),
]
REDUCTIONS = [tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min]


def agree(function, inputs, initial_values=(), rounding=1e-5):
    """Only the order of sums may differ. Returns the dispatches without fusion and with it."""
    with without_reassociation():
        plain, fused = (run(function, inputs, initial_values, fusion) for fusion in (False, True))
    for got, want in zip(fused.results, plain.results, strict=True):
        assert got.dtype == want.dtype and got.shape == want.shape
        got, want = got.astype("float64"), want.astype("float64")
        scale = np.abs(want[np.isfinite(want)]).max(initial=0)
        np.testing.assert_allclose(got, want, rtol=rounding, atol=rounding * scale)
    return plain.dispatches, fused.dispatches


def random_function(seed, length):
    """Small whole numbers stay exact in any order, so fusion may change no bit of these."""

    def function(variables, *inputs):
        draw, pool = random.Random(seed), list(inputs)

        def pick(fits=lambda _: True):
            return draw.choice([each for each in pool if fits(each)][-draw.choice([1, 3, 99]) :])

        def partner(x):
            def broadcasts(y):
                pairs = zip(reversed(x.shape), reversed(y.shape), strict=False)
                return y.shape.rank <= x.shape.rank and all(b in (1, a) for a, b in pairs)

            return pick(broadcasts)

        def step():
            x, kind = pick(), draw.random()
            rank = x.shape.rank
            axes = [axis - draw.choice([0, rank]) for axis in range(rank) if draw.random() < 0.5]
            keepdims = draw.random() < 0.6
            if kind < 0.25:
                return draw.choice([tf.reduce_sum] * 2 + REDUCTIONS[2:])(x, axes, keepdims)
            if kind < 0.30:
                logical = draw.choice([tf.reduce_all, tf.reduce_any])
                return tf.cast(logical(x > -2, axes, keepdims), x.dtype)
            if kind < 0.33 and rank > 1:
                return tf.raw_ops.BiasAddGrad(out_backprop=x)
            if kind < 0.40:
                return tf.reshape(x, draw.sample(x.shape.as_list(), rank))
            if kind < 0.44:
                return draw.choice([tf.squeeze(x), tf.expand_dims(x, draw.randint(0, rank))])
            if kind < 0.47 and x.shape.num_elements() < 500:
                return tf.tile(x, [draw.choice([1, 1, 3]) for _ in range(rank)])
            if kind < 0.50:
                return tf.broadcast_to(partner(x), x.shape)
            if kind < 0.53:
                return tf.stack([tf.reduce_sum(pick()) for _ in range(3)])
            if kind < 0.58:
                return tf.reverse(x, list(range(rank)))  # Not fusible.
            if kind < 0.62:
                return tf.cast(tf.cast(x, draw.choice([tf.float16, tf.bfloat16])), x.dtype)
            if kind < 0.66:
                variable = draw.choice(variables)
                return variable.assign(variable * 0.0 + pick(lambda y: y.shape == variable.shape))
            return draw.choice([tf.add, tf.subtract, tf.multiply])(x, partner(x))

        for _ in range(length):
            x = step()
            pool.append(tf.maximum(tf.minimum(x, 5.0), -5.0) if draw.random() < 0.9 else tf.sign(x))
        return [pool[-1], *draw.sample(pool, 1 + length // 4)]

    return function


@pytest.mark.parametrize("seed", first_of(range(45), 18))
def test_random_graph(seed):
    generator, shape = np.random.default_rng(seed), SHAPES[seed % len(SHAPES)]
    shapes = [(), shape[-1:], shape, shape]
    inputs = [generator.integers(-3, 4, each).astype("float32") for each in shapes]
    compare(random_function(seed, (8, 20, 60, 20, 8)[seed % 5]), inputs, inputs[1:3])


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_each_reduction_meets_special_values_and_no_values(dtype):
    def function(_, x, empty):
        results = [each(-y, axis) for each in REDUCTIONS for y in (x, empty) for axis in (0, 1)]
        return [*results, tf.nn.l2_loss(empty + empty), tf.nn.l2_loss(tf.sign(x[:1]))]

    reseed(0)
    x = with_specials(values((9, 8), dtype))
    agree(function, [x, x[:0]], rounding=1e-5 if dtype == "float32" else 1e-2)


def with_gradients(layer):
    def function(_, x, slope):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.nn.relu(layer(x, training=True))
            # As the next layer would, this parts the gradient from the forward pass.
            y = tf.reverse(y, [0])
        return y, tape.gradient(y, [x, *layer.trainable_variables], slope)

    return function


@pytest.mark.parametrize("dtype", ["float32", "mixed_float16"])
@pytest.mark.parametrize(
    ("kind", "most_dispatches"),
    [("BatchNormalization", 11), ("LayerNormalization", 9), ("RMSNormalization", 8)],
)
def test_a_normalization_takes_few_dispatches(kind, most_dispatches, dtype):
    reseed(0)
    layer = getattr(keras.layers, kind)(dtype=dtype)
    inputs = [values((4, 5, 16), layer.compute_dtype) for _ in "xy"]
    layer.build(inputs[0].shape)
    rounding = 1e-5 if dtype == "float32" else 2e-3
    assert agree(with_gradients(layer), inputs, rounding=rounding)[1] <= most_dispatches


@pytest.mark.parametrize("batch", [(6,), (2, 3)])
@pytest.mark.parametrize("transposed", [False, True])
def test_the_gradient_of_a_matrix_that_multiplies_a_batch_is_one_product(batch, transposed):
    def function(_, x, matrix, slope):
        with tf.GradientTape() as tape:
            tape.watch(matrix)
            y = tf.matmul(x, matrix, transpose_b=transposed)
        return tape.gradient(y, matrix, slope)

    reseed(0)
    x, matrix, slope = (
        values(each, "float32") for each in [(*batch, 5, 8), (8, 8), (*batch, 5, 8)]
    )
    fused = run(function, [x, matrix, slope], (), fusion=True)
    want = x.reshape(-1, 8).T @ slope.reshape(-1, 8)
    np.testing.assert_allclose(fused.results[0], want.T if transposed else want, atol=1e-5)
    assert fused.dispatches == 1


def test_more_axes_than_a_shader_walks():
    def function(_, x):
        tiled = tf.tile(x, [2] * 5) + 1
        return tiled, tf.reduce_max(-tf.reshape(tiled, [2] * 10), [0, 2, 4, 6, 8])

    reseed(0)
    compare(function, [values((2,) * 5, "float32")])


def test_group_normalization():
    reseed(0)
    layer = keras.layers.GroupNormalization(4)
    layer.build((3, 5, 5, 16))
    plain, fused = agree(with_gradients(layer), [values((3, 5, 5, 16), "float32") for _ in "xy"])
    assert fused < plain / 2


@pytest.mark.parametrize("axis", [0, 1])
def test_variance_is_accurate_beside_a_large_mean(axis):
    x = np.random.default_rng(0).normal(10_000, 1, (2000, 300)).astype("float32")
    _, variance = run(lambda _, x: tf.nn.moments(x, [axis]), [x], (), fusion=True).results
    np.testing.assert_allclose(variance, x.astype("float64").var(axis), rtol=1e-4)


@pytest.mark.parametrize("batch", [64, None])
def test_a_gradient_computes_again_what_it_would_have_to_store(batch):
    @tf.function(input_signature=[tf.TensorSpec((batch, 4096))])
    def function(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.reverse(keras.activations.gelu(x + 1), [0])
        return tape.gradient(y, x, y)

    reseed(0)
    given = values((64, 4096), "float32")
    with tf.device("/CPU:0"):
        want = function(given)
    with tf.device("/GPU:0"):
        x = tf.identity(given)
        np.testing.assert_allclose(function(x), want, rtol=1e-4, atol=1e-5)
        before = query("bound_bytes")
        function(x)
    # Each half reads x and has one more tensor, and each reversal has two.
    assert query("bound_bytes") - before < 8.5 * given.nbytes


def test_many_tensors_share_the_dispatches_of_a_norm_and_a_finiteness_check():
    def function(_, *slopes):
        finite = tf.reduce_all([tf.reduce_all(tf.math.is_finite(each)) for each in slopes])
        return finite, tf.linalg.global_norm(slopes[1:])

    reseed(0)
    slopes = [values((size,), "float32") for size in [*range(2, 30), 40_000, 33_333]]
    plain, fused = agree(function, slopes)
    assert fused <= 12 < plain / 8
    slopes[-1][-1] = np.inf
    agree(function, slopes)


@pytest.mark.parametrize(
    ("function", "sizes", "message"),
    [
        (tf.reduce_sum, [2], r"Invalid reduction dimension \(2 for input with 2 dimension"),
        (tf.reduce_sum, [0, -2], "Axes contains duplicate dimension: 0"),
        (tf.reshape, [4], "tensor with 6 values, but the requested shape has 4"),
        (tf.reshape, [-1, 4], "tensor with 6 values, but the requested shape requires a multiple"),
        (tf.expand_dims, [3], "Tried to expand dim index 3 for tensor with 2 dimensions"),
    ],
)
def test_wrong_axes_and_shapes_raise_as_on_the_cpu(function, sizes, message):
    signature = [tf.TensorSpec(None), tf.TensorSpec(None, tf.int32)]
    traced = tf.function(lambda x, sizes: -function(x * x, sizes), input_signature=signature)
    for device in ("/CPU:0", "/GPU:0"):
        with tf.device(device), pytest.raises(tf.errors.InvalidArgumentError, match=message):
            traced(tf.ones((2, 3)), sizes)
