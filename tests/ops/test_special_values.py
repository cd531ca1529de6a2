"""Values at which programs depend on getting just what the CPU gives."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

pytestmark = pytest.mark.usefixtures("gpu")
NAN, INF = float("nan"), float("inf")


def on_both(function, *inputs):
    with tf.device("CPU"):
        expected = function(*map(tf.constant, inputs))
    return tf.nest.map_structure(np.asarray, (function(*map(tf.constant, inputs)), expected))


@pytest.mark.parametrize("length", [70, 5000, 300_000])
@pytest.mark.parametrize("reverse", [False, True])
def test_a_cumulative_sum_of_chances_never_falls_nor_moves_over_a_zero(length, reverse):
    draw = np.random.default_rng(length)
    chances = (draw.random(length) ** 8 * (draw.random(length) < 0.5)).astype("float32")
    order = slice(None, None, -1 if reverse else 1)
    steps = np.diff(tf.cumsum(chances, reverse=reverse).numpy()[order])
    assert (steps >= 0).all() and not steps[chances[order][1:] == 0].any()


def test_a_cumulative_product_stays_zero():
    got, want = on_both(tf.math.cumprod, np.float32([2, 0] + [1e30] * 3000))
    np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("dtype", [tf.float16, tf.bfloat16])
@pytest.mark.parametrize("fused", [False, True])
def test_floor_division_rounds_its_quotient_first(dtype, fused):
    def divide(x, y):
        return tf.cast(tf.cast(x, dtype) // tf.cast(y, dtype), tf.float32)

    inputs = np.arange(1, 65.0)[:, None], [0.1, 0.3, -0.7, 0.01]
    np.testing.assert_array_equal(*on_both(tf.function(divide) if fused else divide, *inputs))


@pytest.mark.parametrize("source", ["float32", "float64"])
@pytest.mark.parametrize("target", ["int32", "int64"])
def test_what_no_integer_holds_becomes_the_lowest(source, target):
    values = np.array([NAN, INF, -INF, 1e30, -1e30, 3e9, -2.9, 7.9] * 8, source)
    np.testing.assert_array_equal(*on_both(lambda x: tf.cast(x, target), values))


@pytest.mark.parametrize("function", [tf.abs, tf.math.log, tf.math.angle])
def test_complex_infinities(function):
    parts = [0.0, 1.5, -2.0, INF, -INF, NAN]
    values = np.complex64([complex(*pair) for pair in itertools.product(parts, parts)])
    got, want = on_both(function, values)
    np.testing.assert_allclose(got.view("float32"), want.view("float32"), rtol=1e-6)


KEEP_NAN = {
    "hue": lambda x: tf.image.adjust_hue(x, 0.2),
    "saturation": lambda x: tf.image.adjust_saturation(x, 0.5),
    "contrast": lambda x: tf.image.adjust_contrast(x, 0.5),
    "to hsv": tf.image.rgb_to_hsv,
    "to rgb": tf.image.hsv_to_rgb,
    "resize": lambda x: tf.image.resize(x, [3, 90]),
    "average pool": lambda x: tf.nn.avg_pool2d(x, 2, 2, "SAME"),
    "max pool": lambda x: tf.nn.max_pool2d(x, 2, 2, "SAME"),
    "convolution": lambda x: tf.nn.conv2d(x, tf.zeros([3, 3, 3, 2]), 1, "SAME"),
    "maximum": lambda x: tf.reduce_max(x, 2),
    "softmax": tf.nn.softmax,
    "relu6": tf.nn.relu6,
    "clip": lambda x: tf.clip_by_value(x, 0.2, 0.4),
    "sign": tf.sign,
    "segments": lambda x: tf.math.unsorted_segment_max(x[0], [0, 0], 1),
    "running maximum": lambda x: tf.math.cumulative_logsumexp(x, 2),
}


@pytest.mark.parametrize("name", KEEP_NAN)
def test_no_nan_is_hidden(name):
    x = np.random.default_rng(0).random((1, 2, 200, 3), "float32")
    x[0, 0, 0, 0] = x[0, 1, 61, 1] = x[0, 1, 199, 2] = NAN
    got, want = on_both(KEEP_NAN[name], x)
    assert np.isnan(got[np.isnan(want)]).all()
