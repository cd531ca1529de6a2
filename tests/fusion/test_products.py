"""What follows a product runs in its writer, on every kind of tile."""

import contextlib
import itertools

import numpy as np
import pytest
import tensorflow as tf

from tests.fusion.comparing import compare, ops_after_fusion
from tests.overrides import GEMM_VARIANTS, forced_gemm, override
from tests.sweeps import sweep

pytestmark = pytest.mark.usefixtures("gpu")


def whole_numbers(dtype, *shapes):
    """Their sums are exact in any order, so fusion may change no bit."""
    generator = np.random.default_rng(0)
    return [tf.cast(generator.integers(-1, 2, shape), dtype).numpy() for shape in shapes]


def convolution(x, w):
    return tf.nn.conv2d(x, w, 1, "VALID")


# Each with the shapes of its operands and of its result.
PRODUCTS = {
    "matrices": (tf.matmul, (37, 20), (20, 12), (37, 12)),
    "odd columns": (tf.matmul, (5, 9), (9, 7), (5, 7)),
    "many tiles": (tf.matmul, (300, 8), (8, 140), (300, 140)),
    "deep": (tf.matmul, (4, 2000), (2000, 8), (4, 8)),
    "very deep": (tf.matmul, (4, 9000), (9000, 4), (4, 4)),
    "no depth": (tf.matmul, (4, 0), (0, 8), (4, 8)),
    "no rows": (tf.matmul, (0, 3), (3, 8), (0, 8)),
    "batches": (tf.matmul, (3, 9, 5), (3, 5, 8), (3, 9, 8)),
    "reshaped": (lambda a, b: tf.tensordot(a, b, 1), (3, 9, 5), (5, 8), (3, 9, 8)),
    "heads": (lambda a, b: tf.einsum("abc,cde->adbe", a, b), (2, 9, 5), (5, 3, 64), (2, 3, 9, 64)),
    "convolution": (convolution, (2, 7, 6, 4), (3, 3, 4, 8), (2, 5, 4, 8)),
    "groups": (convolution, (2, 7, 6, 4), (3, 3, 2, 8), (2, 5, 4, 8)),
    "transposed": (
        lambda x, w: tf.nn.conv2d_transpose(x, w, (2, 6, 6, 12), 2),
        *((2, 3, 3, 4), (3, 3, 12, 4), (2, 6, 6, 12)),
    ),
}


def with_residual(y, bias, residual):
    return tf.cast(tf.nn.leaky_relu(y + bias, 0.25) * 2 + residual, tf.float32), y > 1


def with_moments(y, bias, residual):
    y = tf.cast(tf.clip_by_value(y + bias, -8, 8), tf.float32)
    axes = list(range(y.shape.rank - 1))
    return y, tf.reduce_sum(y, axes), tf.reduce_sum(y * y, axes) + 1


def with_row_totals(y, bias, residual):
    y = tf.cast(y + residual, tf.float32)
    return y - tf.reduce_max(y, -1, keepdims=True)


@pytest.mark.parametrize(
    ("gemm", "after"),
    sweep(
        itertools.product(GEMM_VARIANTS, [with_residual, with_moments, with_row_totals]),
        sample=list(
            zip(GEMM_VARIANTS, [with_residual, with_moments, with_row_totals], strict=True)
        ),
    ),
)
def test_values(gemm, after):
    def function(_, *tensors):
        quads = zip(*[iter(tensors)] * 4, strict=True)
        products = (each[0] for each in PRODUCTS.values())
        return [after(f(a, b), *rest) for f, (a, b, *rest) in zip(products, quads, strict=True)]

    shapes = [each for _, a, b, c in PRODUCTS.values() for each in (a, b, c[-1:], c)]
    plans = override("features", "hardware") if gemm != "direct" else contextlib.nullcontext()
    with forced_gemm(gemm), plans:
        compare(function, whole_numbers("float16" if gemm == "matrix" else "float32", *shapes))


@pytest.mark.parametrize(
    "name", ["matrices", "odd columns", "batches", "reshaped", "heads", "groups"]
)
@pytest.mark.parametrize(("after", "dispatches"), [(with_residual, 1), (with_moments, 2)])
def test_it_takes_no_dispatch_of_its_own(name, after, dispatches):
    product, a, b, c = PRODUCTS[name]
    inputs = whole_numbers("float32", a, b, c[-1:], c)
    _, fused = compare(lambda _, a, b, *rest: after(product(a, b), *rest), inputs)
    assert fused == dispatches


def test_a_gradient_asks_no_product_for_its_shape():
    @tf.function(input_signature=[tf.TensorSpec([None, None]), *[tf.TensorSpec(None)] * 2])
    def slopes(x, w, bias):
        with tf.GradientTape() as tape:
            tape.watch([w, bias])
            y = tf.nn.relu(x @ w + bias)
        return tape.gradient(y, [w, bias])

    inputs = whole_numbers("float32", (6, 5), (5, 8), (8,))
    compare(lambda _, *given: slopes(*given), inputs)
    assert "_DmlBroadcastShape" in ops_after_fusion(lambda _, *given: slopes(*given), inputs)
    with pytest.raises(tf.errors.InvalidArgumentError, match="size-incompatible"):
        slopes(inputs[0], inputs[0], inputs[2])
