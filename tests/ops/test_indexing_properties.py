"""Gather, scatter, scan and sort, at the sizes where their passes and blocks begin and end."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tests.ops.harness import GPU, check
from tests.ops.sample import Sample, array, between, reseed, rng, values
from tests.ops.samples.indexing import coordinate_update, coordinates, indices, lookup
from tests.ops.samples.ordering import scan_sample
from tests.ops.samples.segments import unsorted_sample
from tests.ops.test_properties import SHAPES, WIDTHS, seeded
from tests.overrides import override

pytestmark = pytest.mark.usefixtures("strict_placement")

NUMBERS = st.sampled_from(["float32", "float16", "bfloat16", "int64"])
EDGES = st.builds(int.__add__, st.sampled_from([32, 64, 256, 1024, 4096]), st.integers(-1, 1))
LENGTHS = st.integers(1, 300) | EDGES


@seeded
@given(st.data(), SHAPES, WIDTHS)
def test_gathers(data, shape, dtype):
    reseed(0)
    axis = data.draw(st.integers(0, len(shape) - 1))
    batch = data.draw(st.integers(0, axis))
    picks = data.draw(st.lists(st.integers(1, 4), max_size=2))
    rows = indices(shape[axis], (*shape[:batch], *picks))
    check("GatherV2", lookup("GatherV2", dtype, shape, rows, axis=axis, batch_dims=batch))
    check("GatherNd", lookup("GatherNd", dtype, shape, coordinates(shape[: axis + 1], picks)))


@seeded
@given(st.data(), SHAPES, LENGTHS, st.sampled_from(["Update", "Add", "Sub", "Max"]), NUMBERS)
def test_scatters(data, shape, count, how, dtype):
    reseed(0)
    depth = data.draw(st.integers(max(1, len(shape) - 2), len(shape)))
    op = f"TensorScatter{how}"
    check(op, coordinate_update(op, dtype, shape, coordinates(shape[:depth], count)))


@seeded
@given(st.lists(LENGTHS | st.just(17000), min_size=1, max_size=5), st.integers(1, 3))
def test_runs_of_equal_indices(lengths, width):
    reseed(0)
    ids = rng.permutation(np.repeat(np.arange(len(lengths)) - 1, lengths))
    # Sums of int64 are exact, so that no term can be lost or counted twice unseen.
    sample = unsorted_sample("UnsortedSegmentSum", "int64", ids, (width,), len(lengths))
    sample.arguments["data"] = values((ids.size, width), "int64")
    check("UnsortedSegmentSum", sample)


@seeded
@given(
    st.sampled_from(["Cumsum", "Cumprod"]),
    NUMBERS,
    st.tuples(st.integers(1, 3), LENGTHS, st.integers(1, 3)),
    st.booleans(),
    st.booleans(),
)
def test_scans(op, dtype, shape, exclusive, reverse):
    reseed(0)
    check(op, scan_sample(op, dtype, shape, 1, exclusive, reverse))


@seeded
@given(st.data(), st.integers(1, 12), LENGTHS, st.sampled_from([2, 40, 2000]), NUMBERS)
def test_sorts(data, lines, length, spread, dtype):
    reseed(0)
    keys = array(between(-spread, spread, (lines, length), "int64"), dtype)
    check("TopKV2", Sample(input=keys, k=data.draw(st.just(length) | st.integers(1, length))))


def test_nan_sorts_as_the_largest():
    with tf.device(GPU):
        top = tf.math.top_k([1.0, np.nan, np.inf, -np.nan, -np.inf], 5)
    assert top.indices.numpy().tolist() == [1, 3, 2, 0, 4]


def test_sums_repeat_bit_for_bit_however_the_work_is_split():
    reseed(0)
    data, ids = values((3000, 3), "float32"), indices(4, 3000)

    def sums():
        with tf.device(GPU):
            return tf.math.unsorted_segment_sum(tf.cumsum(data), ids, 4).numpy().tobytes()

    whole = sums()
    with override("submit_budget_ms", 1e-9):
        assert sums() == whole


def test_a_graph_reports_a_bad_index_and_writes_no_other_memory():
    with tf.device(GPU):
        tables = [tf.Variable(tf.zeros((4, 16))) for _ in range(3)]
        scatter = tf.function(lambda rows: tables[1].scatter_nd_add(rows, tf.ones((5, 16))))
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"indices|segment_ids"):
            scatter(tf.constant([[-1], [4], [2], [2**32], [-(2**63)]], tf.int64)).numpy()
    totals = [table.numpy().sum(axis=1).tolist() for table in tables]
    assert totals == [[0] * 4] * 3  # As on the CPU, which stops at the first.
