"""float64 over its whole range, and what becomes of it on a device that has none."""

import math

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.ops.harness import CPU, GPU, check
from tests.ops.sample import Sample, Variable, reseed, rng, values
from tests.ops.samples.linalg import positive_definite
from tests.overrides import has_float64, no_fallback, override

pytestmark = pytest.mark.usefixtures("gpu")
needs_float64 = pytest.mark.skipif(not has_float64(), reason="the device has none")

# The C library's functions, which are within an ulp or so, and the largest argument of each.
FUNCTIONS = {
    **{"Exp": (math.exp, 700), "Expm1": (math.expm1, 700), "Tanh": (math.tanh, 1e300)},
    **{"Sinh": (math.sinh, 710), "Cosh": (math.cosh, 710), "Asinh": (math.asinh, 1e300)},
    **{"Sin": (math.sin, 1e308), "Cos": (math.cos, 1e308), "Atan": (math.atan, 1e300)},
    **{"Erf": (math.erf, 1e300), "Erfc": (math.erfc, 26), "Asin": (math.asin, 1)},
    "Log": (lambda x: math.log(x) if x > 0 else math.nan, 1e308),
    "Log1p": (lambda x: math.log1p(x) if x > -1 else math.nan, 1e308),
}


def magnitudes(largest, count=2000):
    everywhere = np.exp(rng.uniform(math.log(1e-300), math.log(largest), count))
    return np.concatenate([everywhere, rng.uniform(0, min(largest, 30), count)])


def on_device(op, **arguments):
    with tf.device(GPU), no_fallback():
        return getattr(tf.raw_ops, op)(**arguments).numpy()


def assert_within(ulps, got, want):
    np.testing.assert_allclose(got, want, rtol=ulps * np.finfo(np.float64).eps, atol=0)


@needs_float64
@pytest.mark.parametrize("op", FUNCTIONS)
def test_a_function_is_accurate_to_float64(op):
    reseed(0)
    function, largest = FUNCTIONS[op]
    x = np.concatenate([magnitudes(largest), -magnitudes(largest)])
    assert_within(4, on_device(op, x=x), [function(each) for each in x])


@needs_float64
def test_powers_are_accurate_where_they_nearly_overflow():
    reseed(0)
    x = magnitudes(1e300)
    y = rng.uniform(-700, 700, x.size) / np.maximum(np.abs(np.log(x)), 1)
    assert_within(4, on_device("Pow", x=x, y=y), list(map(math.pow, x, y)))


@needs_float64
def test_roots_and_remainders_are_exact():
    reseed(0)
    x, y = magnitudes(1e308), magnitudes(1e308) + 1e-280
    np.testing.assert_array_equal(on_device("Sqrt", x=x), np.sqrt(x))
    np.testing.assert_array_equal(on_device("Mod", x=-x, y=y), np.fmod(-x, y))


@needs_float64
def test_a_network_trains_as_on_the_cpu():
    def train(device):
        reseed(0)
        layers, double = keras.layers, {"dtype": "float64"}
        with tf.device(device):
            net = keras.Sequential(
                [
                    keras.Input((8, 8, 2), **double),
                    layers.Conv2D(4, 3, activation="gelu", **double),
                    layers.BatchNormalization(**double),
                    layers.MaxPool2D(**double),
                    layers.Flatten(**double),
                    layers.Dense(3, **double),
                ]
            )
            net.set_weights([np.abs(values(each.shape, "float64")) / 4 for each in net.weights])
            adam, x = keras.optimizers.Adam(), tf.constant(values((6, 8, 8, 2), "float64"))
            adam.build(net.trainable_variables)

            @tf.function
            def step():
                with tf.GradientTape() as tape:
                    loss = -tf.reduce_mean(tf.nn.log_softmax(net(x, training=True))[:, 0])
                adam.apply(tape.gradient(loss, net.trainable_variables), net.trainable_variables)
                return loss

            with no_fallback():
                return [step().numpy() for _ in range(3)]

    got, want = train(GPU), train(CPU)
    assert_within(100, got[0], want[0])
    np.testing.assert_allclose(got, want, rtol=1e-10)


@pytest.mark.usefixtures("strict_placement")
def test_without_float64_the_host_does_the_arithmetic():
    reseed(0)
    x = positive_definite((), 5, "float64")
    with override("features", "no_float64"):
        for op, arguments in {
            "Tanh": {"x": x},
            "MatMul": {"a": x, "b": x},
            "Softmax": {"logits": x},
            "Cast": {"x": values((3,), "float16"), "DstT": tf.float64},
            "Cholesky": {"input": x},
            "MatrixInverse": {"input": x},
            "AssignSubVariableOp": {"resource": Variable(x), "value": x},
        }.items():
            with counting() as work:
                check(op, Sample(**arguments).declined())
            assert op in work.fallbacks
