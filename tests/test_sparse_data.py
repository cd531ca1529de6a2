"""Programs on embeddings, sparse and ragged data give the CPU's values and gradients."""

import numpy as np
import pytest
import tensorflow as tf

BAGS = [[3, 7, 3], [], [0], [9, 8, 7, 7]]


def bags():
    return tf.ragged.constant(BAGS, tf.int64)


def weighted_lookup(table):
    ids = bags().to_sparse()
    weights = ids.with_values(tf.linspace(0.5, 2.0, 8))
    return tf.nn.safe_embedding_lookup_sparse(table, ids, weights, combiner="sqrtn")


def sharded_lookup(table):
    return tf.nn.embedding_lookup([table[:5], table[5:]], bags().flat_values, max_norm=1.0)


def ragged_pooling(table):
    rows = tf.ragged.map_flat_values(tf.gather, table, bags())
    kept = tf.gather(rows, [0, 2, 3])
    return tf.reduce_mean(kept, 1) + tf.reduce_max(kept, 1) + tf.reduce_sum(rows.to_tensor())


def sparse_product(table):
    matrix = tf.sparse.from_dense(tf.nn.relu(table))
    return tf.sparse.sparse_dense_matmul(matrix, table, adjoint_a=True)


def ranking(table):
    ordered = tf.gather(table, tf.argsort(table), batch_dims=1)
    return tf.math.cumulative_logsumexp(tf.sort(table, 0)) + tf.cumsum(ordered, 1, reverse=True)


def masking(table):
    return tf.boolean_mask(table, table[:, 0] > 0)


@pytest.mark.parametrize(
    "program", [weighted_lookup, sharded_lookup, ragged_pooling, sparse_product, ranking, masking]
)
def test_values_and_gradients(gpu, program):
    def step(table):
        with tf.GradientTape() as tape:
            result = program(table)
            loss = tf.reduce_sum(tf.sin(result))
        return result, tf.convert_to_tensor(tape.gradient(loss, table))

    def run(device, function):
        with tf.device(device):
            table = tf.Variable(np.random.default_rng(0).standard_normal((10, 4), np.float32))
            return function(table)

    expected = run("/CPU:0", step)
    for function in (step, tf.function(step, autograph=False)):
        for got, want in zip(run(gpu, function), expected, strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-4)
