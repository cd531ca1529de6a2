"""Generated kernels are kept by their program, in bounded number, and can be done without."""

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_directml._native import query

from tests.fusion.comparing import compare
from tests.ops.sample import reseed, values
from tests.overrides import override

pytestmark = pytest.mark.usefixtures("gpu")


def test_other_sizes_need_no_other_kernel():
    @tf.function(input_signature=[tf.TensorSpec([None, None]), tf.TensorSpec([None])])
    def function(x, bias):
        return tf.sin(x + bias) * x

    def pipelines_after(rows, columns):
        x, bias = values((rows, columns), "float32"), values((columns,), "float32")
        np.testing.assert_allclose(function(x, bias), np.sin(x + bias) * x, atol=1e-5)
        return query("stats")["pipelines"]

    reseed(0)
    with tf.device("/GPU:0"):
        first = pipelines_after(6, 8)
        assert [pipelines_after(rows, 4 * rows + 4) for rows in range(3, 12)][-1] <= first + 1


def test_the_oldest_kernels_make_room():
    x = np.arange(8, dtype="float32")
    functions = [tf.function(lambda x, n=n: tf.abs(x - n) * 0.5) for n in range(12)]
    with tf.device("/GPU:0"), override("most_generated_kernels", 4):
        for _ in range(2):
            for n, function in enumerate(functions):
                np.testing.assert_array_equal(function(x), abs(x - n) / 2)
        assert query("generated_kernels") <= 4


def test_without_a_compiler_a_program_runs_op_by_op():
    @tf.function
    def function(x, w):
        y = tf.nn.elu(x @ w + 1)
        return y - tf.reduce_max(y, 1, keepdims=True)

    reseed(0)
    inputs = [values(shape, "float32") for shape in ((5, 6), (6, 8))]
    with tf.device("/GPU:0"):
        fused = function(*inputs)
        with override("features", "no_compiler"):
            np.testing.assert_array_equal(function(*inputs), fused)
            plain, after_the_passes = compare(lambda _, *x: function.python_function(*x), inputs)
    assert after_the_passes == plain
