"""Lookups and sparse updates work on the rows that they touch, however large the table is."""

import keras
import numpy as np
import pytest
import tensorflow as tf
import tensorflow_directml
import tf_keras

from tests.overrides import override

pytestmark = pytest.mark.usefixtures("strict_placement")

WIDTH = 16
SMALL, LARGE = 64, 1024
SHAPE_ARITHMETIC = {"Cast", "StridedSlice"}
IDS = np.array([3, 60, 3, 17, 41, 3, 0, 17])


def workgroups(prepare, rows):
    """How many one step runs: with no time to spend, each is a dispatch of its own."""
    with tf.device("/GPU:0"):
        step = tf.function(prepare(tf.Variable(tf.ones((rows, WIDTH)))))
        ids = tf.constant(IDS)
        step(ids)  # Makes the optimizer's slots.
        before = tensorflow_directml.stats()
        # On a software adapter, the same threads would take more turns.
        with override("submit_budget_ms", 1e-9), override("features", "hardware"):
            step(ids)
        after = tensorflow_directml.stats()
    on_host = {op for op, count in after.fallbacks.items() if count != before.fallbacks.get(op)}
    assert on_host <= SHAPE_ARITHMETIC
    return after.dispatches - before.dispatches


def growth(prepare):
    small = workgroups(prepare, SMALL)
    assert small > 0
    return workgroups(prepare, LARGE) - small


def training(make_optimizer):
    def prepare(table):
        optimizer = make_optimizer()

        def step(ids):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(tf.square(tf.nn.embedding_lookup(table, ids)))
            optimizer.apply_gradients([(tape.gradient(loss, table), table)])

        return step

    return prepare


def lazy_adam(table):
    """Adam on the rows in hand alone."""
    mean, square = (tf.Variable(tf.zeros(table.shape)) for _ in range(2))

    def step(ids):
        gradient = tf.gather(table, ids)
        m = 0.9 * tf.gather(mean, ids) + 0.1 * gradient
        v = 0.999 * tf.gather(square, ids) + 0.001 * gradient * gradient
        mean.scatter_update(tf.IndexedSlices(m, ids))
        square.scatter_nd_update(ids[:, None], v)
        table.scatter_sub(tf.IndexedSlices(0.01 * m / (tf.sqrt(v) + 1e-7), ids))

    return step


def bag_lookup(table):
    return lambda ids: tf.nn.embedding_lookup_sparse(
        table, tf.RaggedTensor.from_row_splits(ids, [0, 3, 8], validate=False), None
    )


legacy = tf_keras.optimizers.legacy
SPARSE = {
    "lookup": lambda table: lambda ids: tf.nn.embedding_lookup(table, ids),
    "lookup by coordinates": lambda table: lambda ids: table.gather_nd(ids[:, None]),
    "lookup of bags": bag_lookup,
    "lazy Adam": lazy_adam,
    "Keras 3 SGD": training(keras.optimizers.SGD),
    "Keras 2 Adagrad": training(tf_keras.optimizers.Adagrad),
    "legacy Adagrad": training(legacy.Adagrad),
    "legacy momentum": training(lambda: legacy.SGD(momentum=0.9)),
    "legacy FTRL": training(legacy.Ftrl),
    "legacy RMSprop": training(lambda: legacy.RMSprop(momentum=0.9)),
}


@pytest.mark.parametrize("name", SPARSE)
def test_work_is_the_same_for_any_table(name):
    assert growth(SPARSE[name]) == 0


@pytest.mark.parametrize(("name", "most_updates"), [("Adam", 8), ("Adagrad", 4)])
def test_dense_formulas_cost_a_few_updates_of_the_table(name, most_updates):
    """Keras 3 writes these on whole tensors, for any device: Adam decays every row's moments."""
    one_update = growth(lambda table: lambda ids: table.assign_add(table))
    assert 0 < growth(training(getattr(keras.optimizers, name))) <= most_updates * one_update
