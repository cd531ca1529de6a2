"""Random programs with branches, loops, variables and unknown shapes give the CPU's results.

Their numbers are small and whole, so that every order of summing gives the same bits.
"""

import random

import numpy as np
import pytest
import tensorflow as tf

from tests.sweeps import sweep

pytestmark = pytest.mark.usefixtures("gpu")


def random_program(seed, variables):
    def program(*inputs):
        draw = random.Random(seed)

        def block(pool, length, depth):
            pool = list(pool)
            for _ in range(length):
                pool.append(tf.clip_by_value(statement(pool, depth), -5, 5))
            return pool[-1]

        def statement(pool, depth):
            a, b = pool[-1], draw.choice(pool)
            axis, variable = draw.randrange(-1, 1), draw.choice(variables)
            test = tf.reduce_sum(draw.choice(pool)) > draw.randint(-2, 2)

            def inner(*more):
                return block([*pool, *more], draw.randint(1, 3), depth + 1)

            def loop():
                def body(turn, state):
                    return turn + 1, inner(state)

                turns, shapes = draw.randint(0, 3), (tf.TensorShape([]), tf.TensorShape(None))
                return tf.while_loop(lambda turn, _: turn < turns, body, (0, a), shapes)[1]

            def update():
                change = draw.choice([variable.assign, variable.assign_sub])
                before = variable.read_value()
                change(tf.zeros_like(before) + tf.sign(tf.reduce_sum(b)))
                return a + before

            def guarded():
                # Only its branch keeps this from raising.
                row = tf.cast(tf.reduce_sum(b), tf.int64)
                fits = (row >= 0) & (row < 3)
                return a + tf.cond(fits, lambda: tf.gather([1.0, 2, 3], row), lambda: 0.0)

            plain = [
                lambda: a + b,
                lambda: a * b - 1,
                lambda: tf.where(a > b, a, -b),
                lambda: b - tf.reduce_sum(a[None], axis, keepdims=True)[0],
                lambda: b * tf.reduce_max(a[None], axis, keepdims=True)[0],
                lambda: tf.broadcast_to(b, tf.shape(a + b)),
                lambda: tf.cast(tf.cast(a, tf.int32) // 2, tf.float32) + b,
                lambda: a + tf.cast(tf.size(a * b) % 3, tf.float32),
                lambda: a + variable,
                update,
                guarded,
            ]
            nested = [lambda: tf.cond(test, inner, inner)] * 2 + [loop]
            return draw.choice(plain + nested * (depth < 2))()

        return [block(inputs, draw.randint(2, 7), 0) for _ in range(2)]

    return program


def results(seed, device):
    draw, numbers = random.Random(seed), np.random.default_rng(seed)
    whole = [draw.choice([2, 2, 3]) for _ in range(seed % 8)]

    def array(shape):
        return numbers.integers(-3, 4, shape).astype("float32")

    def broadcastable():
        return [draw.choice([size, size, 1]) for size in whole[draw.choice([0, 0, 1, 3]) :]]

    shapes = [broadcastable() for _ in range(3)]
    declared = [
        draw.choice([None, shape, [draw.choice([None, size]) for size in shape]])
        for shape in shapes
    ]
    # In the second call, sizes that were not declared are broadcast.
    narrow = [
        [size or 1 for size in known] if known is not None else shape[1:]
        for known, shape in zip(declared, shapes)
    ]
    with tf.device(device):
        variables = [tf.Variable(array(broadcastable())) for _ in range(2)]
        signature = [tf.TensorSpec(each) for each in declared]
        function = tf.function(random_program(seed, variables), signature, autograph=False)
        calls = [function(*map(array, each)) for each in (shapes, narrow)]
        return [each.numpy() for each in tf.nest.flatten([calls, variables])]


@pytest.mark.parametrize(
    ("seed",), sweep([(seed,) for seed in range(300)], sample=[(seed,) for seed in range(16)])
)
def test_random_program(seed):
    try:
        expected = results(seed, "CPU")
    except tf.errors.UnimplementedError:
        # The CPU broadcasts along no more than five runs of axes.
        assert seed % 8 > 5
        return
    for got, want in zip(results(seed, None), expected, strict=True):
        np.testing.assert_array_equal(got, want, strict=True)
