"""The kernels that keep int32 on the device, asked for by label, against the CPU's."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.ops.comparison import assert_matches
from tests.ops.harness import CPU, GPU, Call, raw_op
from tests.ops.samples import source_of
from tests.overrides import has_float64, has_small_buffers
from tools.op_table import INT32_OPS

MOST_SAMPLES = 12
EXTREMES = np.array([-(2**31), -(2**31) + 1, -65537, -33, -1, 1, 2, 31, 32, 65537, 2**31 - 1], "i4")


def run_labelled(op, calls):
    """One graph makes all the calls, each a dict of the op's arguments."""
    tensors = [leaf for leaf in tf.nest.flatten(calls) if tf.is_tensor(leaf)]

    @tf.function(autograph=False)
    def function(*parameters):
        fed = dict(zip(map(id, tensors), parameters, strict=True))
        graph = tf.compat.v1.get_default_graph()
        with tf.device(GPU), graph._kernel_label_map({op: "int32_on_device"}):
            return [
                raw_op(op)(**tf.nest.map_structure(lambda leaf: fed.get(id(leaf), leaf), call))
                for call in calls
            ]

    return [[each.numpy() for each in tf.nest.flatten(result)] for result in function(*tensors)]


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("op", sorted({row.name for row in INT32_OPS}))
def test_samples(op):
    samples = source_of(op).generate(op, "int32")
    valid = (each for each in samples if not (each.invalid or each.on_host))
    samples = list(itertools.islice(valid, MOST_SAMPLES))
    calls = [Call(op, sample, CPU) for sample in samples]
    with counting() as work:
        results = run_labelled(op, [call.arguments for call in calls])
    doubles = sum(any(each.dtype == np.float64 for each in result) for result in results)
    assert results
    assert has_small_buffers() or sum(work.fallbacks.values()) <= (0 if has_float64() else doubles)
    for sample, call, got in zip(samples, calls, results, strict=True):
        for ours, theirs in zip(got, call.run(sample.reference or raw_op(op)), strict=True):
            assert_matches(np.asarray(ours), theirs, None, repr(sample))


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    "op", ["AddV2", "Sub", "Mul", "FloorDiv", "FloorMod", "LeftShift", "RightShift", "Less"]
)
def test_every_pair_of_extremes(op):
    with tf.device(CPU):
        call = {"x": tf.constant(EXTREMES[:, None]), "y": tf.constant(EXTREMES)}
        expected = raw_op(op)(**call).numpy()
    np.testing.assert_array_equal(run_labelled(op, [call])[0][0], expected)
