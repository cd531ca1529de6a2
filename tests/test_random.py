"""Random ops that keep state, from call to call."""

import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.overrides import override

DRAWS = {
    "uniform": lambda: tf.random.uniform([37]),
    "normal": lambda: tf.random.normal([37]),
    "truncated normal": lambda: tf.random.truncated_normal([37]),
    "integers": lambda: tf.random.uniform([37], -5, 10**6, tf.int32),
    "float64": lambda: tf.random.normal([37], dtype=tf.float64),
    "float64, on the host": lambda: tf.random.normal([37], dtype=tf.float64),
}


def three_calls(draw, device, seed, traced):
    tf.random.set_seed(seed)
    with tf.device(device):
        draw = tf.function(draw, autograph=False) if traced else draw
        return np.array([draw() for _ in range(3)])


@pytest.mark.usefixtures("strict_placement")
@pytest.mark.parametrize("traced", [False, True], ids=["eager", "traced"])
@pytest.mark.parametrize("name", DRAWS)
def test_a_stream_moves_on_and_repeats_after_seeding(gpu, name, traced):
    def calls(seed, device=gpu):
        with override("features", "no_float64" if "host" in name else ""):
            return three_calls(DRAWS[name], device, seed, traced)

    seeded = calls(5)
    np.testing.assert_array_equal(calls(5), seeded)
    np.testing.assert_allclose(seeded, calls(5, "/CPU:0"), rtol=0, atol=4e-6)
    draws = np.concatenate([seeded, calls(6), calls(None), calls(None)])
    assert len(np.unique(draws, axis=0)) == len(draws)


def test_generator(gpu):
    def draws(device):
        with tf.device(device):
            generator = tf.random.Generator.from_seed(11)
            child = generator.split(2)[1]
            return [
                generator.uniform([5, 3]),
                tf.function(generator.normal)([9]),
                generator.truncated_normal([9]),
                generator.uniform([9], 3, 900, tf.int64),
                child.uniform_full_int([9], tf.uint32),
                generator.state,
            ]

    with counting() as work:
        results = draws(gpu)
    assert "GPU" in results[-1].device
    assert not [op for op in work.fallbacks if "Random" in op or "Rng" in op]
    for got, want in zip(results, draws("/CPU:0"), strict=True):
        np.testing.assert_allclose(got.numpy(), want.numpy(), rtol=0, atol=4e-6)


def test_a_generator_on_the_gpu_has_the_distributions_without_a_shader(gpu):
    def draw(device):
        with tf.device(device):
            generator = tf.random.Generator.from_seed(3)
            return generator.binomial([6], 40.0, 0.3).numpy(), generator.state.numpy()

    np.testing.assert_equal(draw(gpu), draw("/CPU:0"))
