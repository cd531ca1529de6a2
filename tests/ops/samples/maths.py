"""The elementwise functions beyond those of everyday layers."""

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, samples, values
from tests.ops.samples.maps import map_samples


def in_double_precision(op, generated):
    """The CPU's float32 kernels for these functions are the less accurate side."""

    def reference(**arguments):
        wide = {name: tf.cast(value, tf.float64) for name, value in arguments.items()}
        result = getattr(tf.raw_ops, op)(**wide)
        return result if arguments["x"].dtype == tf.float64 else tf.cast(result, tf.float32)

    return (sample.against(reference) for sample in generated)


@samples(
    "Tan", "Asin", "Acos", "Atan", "Atan2", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh", "Erfinv"
)
def transcendental(op, dtype):
    # The CPU inverts erf through (x + 1) / 2, which loses a tiny x even in float64.
    generated = list(map_samples(op, dtype, terms=1e-9 if op == "Erfinv" else 0))
    if op != "Atan2":
        near_one = 1 + np.geomspace(1e-7, 1, 99) * [[1], [-1]]
        generated.append(Sample(x=array([near_one, -near_one], dtype)).close())
    if op in ("Sinh", "Cosh"):
        generated.append(Sample(x=array([88, -89.2, 90], dtype)).close())
    yield from generated if dtype == "float64" else in_double_precision(op, generated)


@samples("Lgamma", "Digamma")
def gamma(op, dtype):
    # Near their zeros these are differences, of logarithms up to about 8.
    # In float64 the reference has as many errors of its own.
    generated = list(map_samples(op, dtype, ulps=8 if dtype == "float64" else 4, terms=8))
    if op == "Lgamma":
        generated.append(Sample(x=array(np.linspace(0.01, 40, 999), dtype)).close(8))
    yield from in_double_precision(op, generated)


@samples("Polygamma")
def polygamma(op, dtype):
    orders = array([[1], [2], [3], [7]], dtype)
    x = array(np.geomspace(0.01, 1e3, 99), dtype)
    generated = [
        Sample(a=orders, x=x).close(16),
        Sample(a=orders[::2], x=between(-9, 0, (33,), dtype)).close(16),
        Sample(a=orders[:2], x=array([0, -1, np.nan], dtype)).close(),
        Sample(a=array([[0], [-1], [0.5]], dtype), x=x).close(terms=8),
        Sample(a=orders[0], x=between(0.1, 9, LONG[2:], dtype)).close(16),
    ]
    yield from in_double_precision(op, generated)
    yield Sample(a=orders[:, 0], x=x).raises()


@samples("ApproximateEqual")
def approximate_equality(op, dtype):
    for shape in ((3, 67), (), (0, 3), LONG[2:]):
        yield Sample(x=values(shape, dtype), y=values(shape, dtype), tolerance=0.7)
    x, y = np.meshgrid(*[array([0, 1e-6, 0.5, 1, np.inf, np.nan], dtype)] * 2)
    yield Sample(x=x, y=y)
    yield Sample(x=x, y=y, tolerance=0.5)
    yield Sample(x=x, y=y[0]).raises()


@samples("Cross")
def cross(op, dtype):
    for shape in ((5, 7, 3), (3,), (0, 3), (LONG[2], 3)):
        yield Sample(a=values(shape, dtype), b=values(shape, dtype)).close(terms=2, scale=4)
    yield Sample(a=values((2, 4), dtype), b=values((2, 4), dtype)).raises()
    yield Sample(a=values((2, 3), dtype), b=values((3,), dtype)).raises()


@samples("CheckNumerics", "CheckNumericsV2")
def check_numerics(op, dtype):
    for shape in ((5, 7), (), (0,), LONG[2:]):
        yield Sample(tensor=values(shape, dtype), message="loss")
    for special in (np.nan, np.inf, -np.inf):
        yield Sample(tensor=array([1, 2, special], dtype), message="loss").raises()
