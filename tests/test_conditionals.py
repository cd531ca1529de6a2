"""A small conditional on a value of the GPU's runs there, and the host does not wait for it."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting


def run(device, make, inputs):
    """The results and the variables after each call, and the readbacks within the calls."""
    with tf.device(device):
        function, variables = make()
        function, states, readbacks = tf.function(function), [], 0
        for value in map(tf.constant, inputs):
            with counting() as work:
                result = function(value)
            readbacks += work.readbacks
            states.append([each.numpy().tolist() for each in (result, *variables)])
    return states, readbacks


def best_so_far():
    best, waited = tf.Variable(9.0), tf.Variable(0, dtype=tf.int64)
    budget, improved = tf.Variable([4.0, -0.0]), tf.Variable(False)

    def step(loss):
        if loss < best:
            best.assign(loss)
            waited.assign(0)
            improved.assign(True)
            result = best * 2
        else:
            waited.assign_add(1)
            budget.assign_sub([1.0, 0.0])
            improved.assign(False)
            result = tf.cast(waited, tf.float32)
        return result + best

    return step, [best, waited, budget, improved]


def nested():
    total = tf.Variable(0.0)

    def step(x):
        if x > 3:
            if x > 6:
                total.assign(total * 0.5)
            total.assign_add(x)
        return total + 0

    return step, [total]


def in_a_loop():
    total = tf.Variable(0.0)

    def step(x):
        for _ in tf.range(4):
            if total < x:
                total.assign_add(1.5)
        return total + 0

    return step, [total]


def with_another_shape():
    history = tf.Variable([0.0], shape=[None])

    def step(x):
        if x > 4:
            history.assign(tf.stack([x, x]))
        return x

    return step, [history]


def with_a_branch_that_would_fail():
    table = tf.Variable([1.0, 2.0, 3.0, 4.0])

    def step(x):
        return tf.cond(x < 4, lambda: tf.gather(table, tf.cast(x, tf.int64)), lambda: -x)

    return step, [table]


LOSSES = [5.0, 7.0, float("nan"), 3.0, 3.0, 8.0]


@pytest.mark.parametrize("make", [best_so_far, nested, in_a_loop])
def test_it_needs_no_readback(gpu, make):
    got, readbacks = run(gpu, make, LOSSES)
    np.testing.assert_equal(got, run("/CPU:0", make, LOSSES)[0])
    assert readbacks == 0


@pytest.mark.parametrize("make", [with_another_shape, with_a_branch_that_would_fail])
def test_others_still_run_one_branch(gpu, make):
    np.testing.assert_equal(run(gpu, make, LOSSES)[0], run("/CPU:0", make, LOSSES)[0])


def test_a_loss_scaled_step_waits_once_before_its_loss_is_read(gpu):
    def make():
        layer = keras.layers.Dense(5000, kernel_initializer="ones", dtype="mixed_float16")
        layer.build((1, 1))
        optimizer = keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(0.125), 4.0, 2)
        optimizer.build(layer.trainable_variables)

        def step(x):
            with tf.GradientTape() as tape:
                loss = tf.cast(layer(tf.reshape(x, [1, 1]))[0, 0], tf.float32)
                scaled = optimizer.scale_loss(loss)
            optimizer.apply(tape.gradient(scaled, layer.weights), layer.weights)
            return loss

        own = (optimizer.step_counter, optimizer.dynamic_scale, *layer.weights)
        return step, [each.value for each in own]

    inputs = [1.0, 2.0, 1.0, 60000.0, 1.0, 2.0]
    got, readbacks = run(gpu, make, inputs)
    np.testing.assert_equal(got, run("/CPU:0", make, inputs)[0])
    assert [state[2] for state in got] == [4, 8, 8, 4, 4, 8] and readbacks == len(inputs)
