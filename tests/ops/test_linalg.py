"""Linear algebra beyond the op table's samples: residuals, cost and whole programs."""

import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.ops.harness import CPU, GPU
from tests.ops.sample import reseed, rng, values
from tests.ops.samples.linalg import general, positive_definite
from tests.overrides import has_float64, no_fallback_unless_cut

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_residuals_are_small_however_ill_conditioned(dtype):
    reseed(0)
    for size in rng.integers(1, 140, 5):
        root = general((2,), size, "float64") * np.geomspace(1, 1e-2, size)
        a, b = (root @ root.swapaxes(-1, -2)).astype(dtype), values((2, size, 3), dtype)
        with tf.device(GPU):
            factor = tf.linalg.cholesky(a).numpy().astype(np.float64)
            x = tf.linalg.solve(a[:, ::-1], b).numpy().astype(np.float64)
        bound = size * np.finfo(dtype).eps * np.abs(a).max()
        assert np.abs(factor @ factor.swapaxes(-1, -2) - a).max() <= 2 * bound
        assert np.abs(a[:, ::-1] @ x - b).max() <= 2 * bound * np.abs(x).max()


@pytest.mark.parametrize("function", [tf.linalg.cholesky, tf.linalg.inv, tf.linalg.det])
def test_small_matrices_share_their_dispatches(function):
    # So few that each dispatch is one group, which no budget can split.
    with tf.device(GPU):
        matrices = tf.eye(2, batch_shape=[16]) + 0.1
        with counting() as work:
            function(matrices)
    assert 0 < work.dispatches <= 8


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_gaussian_process_is_differentiated_on_the_device(dtype):
    def gradients(device):
        reseed(0)
        with tf.device(device):
            x, y = (tf.constant(values((40, width), dtype)) for width in (2, 1))
            scale, noise = tf.Variable(0.7, dtype=dtype), tf.Variable(0.5, dtype=dtype)

            @tf.function
            def step():
                with tf.GradientTape() as tape:
                    distances = tf.reduce_sum((x[:, None] - x) ** 2, -1)
                    kernel = tf.exp(-distances / scale) + noise * tf.eye(40, dtype=dtype)
                    factor = tf.linalg.cholesky(kernel)
                    fits = tf.linalg.cholesky_solve(factor, y) + tf.linalg.solve(kernel, y)
                    loss = tf.reduce_sum(y * (fits + tf.linalg.inv(kernel) @ y))
                    loss += tf.reduce_sum(tf.math.log(tf.linalg.diag_part(factor)))
                return [loss, *tape.gradient(loss, [scale, noise])]

            return [each.numpy() for each in step()]

    with counting() as work:
        got = gradients(GPU)
    np.testing.assert_allclose(got, gradients(CPU), rtol=1000 * np.finfo(dtype).eps)
    if dtype == "float32" or has_float64():
        assert work.dispatches
        with no_fallback_unless_cut():
            gradients(GPU)


def test_in_a_graph_a_singular_matrix_raises_and_changes_no_variable():
    reseed(0)
    with tf.device(GPU):
        total = tf.Variable(tf.zeros((3, 3)))
        step = tf.function(lambda matrix: total.assign_add(tf.linalg.inv(matrix)))
        before = step(tf.constant(positive_definite((), 3, "float32"))).numpy()
        with pytest.raises(tf.errors.InvalidArgumentError, match="not invertible"):
            step(tf.ones((3, 3))).numpy()
    np.testing.assert_array_equal(total, before)
