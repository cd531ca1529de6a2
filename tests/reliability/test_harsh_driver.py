"""A sample of the op tests on a driver that does the worst it may. `--harsh` runs any under it."""

import itertools

import numpy as np
import tensorflow as tf
from tensorflow_directml._native import query

from tests.overrides import override
from tests.reliability import layer
from tests.reliability.forks import forked, run

OPS = {
    "float32": "RealDiv FloorDiv Sqrt Rsqrt Pow Tanh Erf Maximum Mean Softmax MatrixInverse Conv2D",
    "float16": "Cast Mul GatherV2 MaxPool",
    "float64": "FloorDiv Sqrt Log",
}


@forked
def test_ops_give_the_cpus_values():
    from tests.ops.harness import check
    from tests.ops.samples import source_of

    layer.controls().is_harsh = True
    for dtype, names in OPS.items():
        for op in names.split():
            for sample in itertools.islice(source_of(op).generate(op, dtype), 4):
                with override("features", "hardware"):
                    check(op, sample)
            assert not layer.controls().has_strayed, op


def normal_samples(is_harsh):
    """They take a bare root and logarithm."""
    layer.controls().is_harsh = is_harsh
    return tf.random.stateless_normal([99], [1, 2]).numpy()


def test_it_changes_what_a_shader_leaves_to_the_driver():
    kind, harsh = (run(normal_samples, each).result() for each in (False, True))
    np.testing.assert_allclose(harsh, kind, rtol=1e-6, atol=1e-5)
    assert (harsh != kind).any()


@forked
def test_it_reports_an_access_past_the_end():
    layer.controls().is_harsh = True
    x = tf.constant(np.ones(64, "float32"))
    assert (x * x).numpy()[0] == 1 and not layer.controls().has_strayed
    layer.controls().missing_bytes = 16
    assert (x * x).numpy()[0] == 1 and layer.controls().has_strayed


def try_halves(are_spoiled):
    layer.controls().spoils_halves = are_spoiled
    passes = query("passes_sixteen_bit_trial")
    return passes, float(tf.reduce_sum(tf.square(tf.constant([1.5, 2, 3], tf.float16))))


def test_16_bit_types_that_fail_their_trial_give_way_to_plain_shaders():
    assert run(try_halves, False).result() == (True, 15.25)
    outcome = run(try_halves, True)
    assert outcome.result() == (False, 15.25)
    assert outcome.output.count("16-bit types") == 1
