"""Every kind of variant can be zeroed, added and copied on the GPU, as on the CPU."""

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.ops import list_ops

from tests.counting import counting

pytestmark = pytest.mark.usefixtures("gpu")
ops = tf.raw_ops


def listed(item):
    empty = list_ops.empty_tensor_list(item.shape, item.dtype)
    return list_ops.tensor_list_push_back(empty, item)


def unlisted(dtype):
    return lambda whole: list_ops.tensor_list_get_item(whole, 0, dtype)


def optional(*items):
    return ops.OptionalFromValue(components=items)


def contents(*dtypes):
    shapes = [None] * len(dtypes)
    return lambda x: ops.OptionalGetValue(optional=x, output_types=dtypes, output_shapes=shapes)[-1]


def ragged(x):
    return tf.RaggedTensor.from_row_lengths(x, [1, 2])._to_variant()


def unragged(x):
    return tf.RaggedTensor._from_variant(x, tf.float32, 1, 1).flat_values


# The wrappers, innermost first, and the unwrappers, outermost first.
KINDS = {
    "list": ([listed], [unlisted(tf.float32)]),
    "optional": ([optional], [contents(tf.float32)]),
    "ragged": ([ragged], [unragged]),
    "nested list": ([listed, listed], [unlisted(tf.variant), unlisted(tf.float32)]),
    "list of ragged": ([ragged, listed], [unlisted(tf.variant), unragged]),
    "optional list": ([listed, optional], [contents(tf.variant), unlisted(tf.float32)]),
    "optional pair": (
        [ragged, lambda x: optional(tf.ones(1), x)],
        [contents(tf.float32, tf.variant), unragged],
    ),
}


def through(functions, value):
    for function in functions:
        value = function(value)
    return value


@pytest.mark.parametrize("traced", [False, True], ids=["eager", "graph"])
@pytest.mark.parametrize("kind", KINDS)
def test_zeros_sums_and_copies(kind, traced):
    wrappers, unwrappers = KINDS[kind]

    def function(x):
        variant = through(wrappers, x)
        with tf.device("/GPU:0"):
            copy = tf.identity(variant)
            results = [ops.ZerosLike(x=copy), ops.AddN(inputs=[copy, variant, copy]), copy]
        return [through(unwrappers, each) for each in results]

    with counting() as work:
        results = (tf.function(function) if traced else function)(tf.constant([1.0, 2, 3]))
    assert [each.numpy().tolist() for each in results] == [[0, 0, 0], [3, 6, 9], [1, 2, 3]]
    if kind in ("list", "optional"):
        assert not work.fallbacks


def test_the_gradient_of_a_map_over_ragged_rows():
    row = tf.RaggedTensorSpec([None], tf.float32, ragged_rank=0)

    @tf.function
    def gradient(flat):
        with tf.GradientTape() as tape:
            tape.watch(flat)
            rows = tf.RaggedTensor.from_row_lengths(flat, [1, 0, 3])
            cubes = tf.map_fn(lambda x: x**3, rows, fn_output_signature=row)
            total = tf.reduce_sum(cubes.flat_values)
        return tape.gradient(total, flat)

    np.testing.assert_allclose(gradient(tf.range(4.0)), [0, 3, 12, 27], rtol=1e-6)
