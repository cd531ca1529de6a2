"""Reductions of the rows that share an id."""

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, samples, values
from tests.ops.samples.indexing import indices, terms

REDUCTIONS = ("Sum", "Prod", "Max", "Min")
SPARSE = tuple(f"SparseSegment{how}" for how in ("Sum", "Mean", "SqrtN"))


def unsorted_sample(op, dtype, ids, row_shape, segments):
    data = terms(op, ids.shape + row_shape, dtype)
    return Sample(data=data, segment_ids=ids, num_segments=segments)


@samples(*(f"UnsortedSegment{how}" for how in REDUCTIONS))
def unsorted(op, dtype):
    yield unsorted_sample(op, dtype, between(-2, 6, (4, 5), "int64"), (3,), 8)
    yield unsorted_sample(op, dtype, indices(3, 900, "int32"), (2, 2), 3)
    yield unsorted_sample(op, dtype, indices(3, ()), (2,), 3)
    yield unsorted_sample(op, dtype, indices(3, 0), (2,), 3)
    yield unsorted_sample(op, dtype, array([-1], "int32"), (2,), 0)
    yield unsorted_sample(op, dtype, indices(2, LONG[2]), (), LONG[0])
    yield unsorted_sample(op, dtype, indices(2, 3), (LONG[1],), 2)
    yield Sample(data=values((9, 4), dtype), segment_ids=indices(3, 9), num_segments=3).close(
        8, terms=4
    )
    yield unsorted_sample(op, dtype, array([0, 3], "int64"), (2,), 3).raises()
    yield unsorted_sample(op, dtype, indices(3, 2), (2,), -1).raises()
    yield Sample(data=values((4, 2), dtype), segment_ids=indices(3, 3), num_segments=3).raises()


def sorted_ids(limit, count, dtype="int64"):
    return np.sort(indices(limit, count, dtype))


@samples(*(f"Segment{how}V2" for how in REDUCTIONS))
def counted(op, dtype):
    reference = getattr(tf.raw_ops, f"Unsorted{op[:-2]}")
    for ids in (sorted_ids(9, 7), sorted_ids(1, 0), sorted_ids(9, LONG[2], "int32")):
        yield unsorted_sample(op, dtype, ids, (2,), 11).against(reference)


@samples("SegmentMean", *(f"Segment{how}" for how in REDUCTIONS))
def in_order(op, dtype):
    def sample(ids, row_shape):
        return Sample(data=terms(op, ids.shape + row_shape, dtype), segment_ids=ids).close(2)

    yield sample(array([1, 1, 1, 2, 5, 5], "int64"), (2, 3))
    yield sample(sorted_ids(3, 0), (2,))
    yield sample(sorted_ids(3, LONG[2], "int32"), ())
    yield sample(sorted_ids(LONG[0], 9), (2,))
    yield sample(sorted_ids(2, 3), (LONG[1],))
    for bad in ([2, 1, 3], [-1, 0], [-1]):
        yield sample(array(bad, "int64"), (2,)).raises()
    yield Sample(data=values((4, 2), dtype), segment_ids=sorted_ids(3, 3)).raises()


def sparse_sample(op, dtype, rows, ids, limit, row_shape, segments):
    """`limit` rows of data feed `segments` rows of output."""
    arguments = {"indices": rows, "segment_ids": ids}
    if "Grad" in op:
        arguments["grad"] = terms("Add", (segments, *row_shape), dtype)
        arguments["dense_output_dim0" if op.endswith("V2") else "output_dim0"] = limit
    else:
        arguments["data"] = terms("Add", (limit, *row_shape), dtype)
    if op.endswith("WithNumSegments"):
        arguments["num_segments"] = segments
    return Sample(**arguments).close(terms=4)


@samples(*(op + form for op in SPARSE for form in ("", "WithNumSegments", "Grad", "GradV2")))
def sparse(op, dtype):
    yield sparse_sample(op, dtype, indices(9, 14), sorted_ids(6, 14, "int32"), 9, (2, 3), 8)
    yield sparse_sample(op, dtype, indices(3, 1, "int32"), sorted_ids(2, 1), 3, (), 2)
    yield sparse_sample(
        op, dtype, indices(LONG[0], LONG[2]), sorted_ids(3, LONG[2]), LONG[0], (), 3
    )
    # The CPU leaves this dense gradient unset.
    if not op.endswith("Grad"):
        yield sparse_sample(op, dtype, indices(3, 0), sorted_ids(2, 0), 3, (2,), 2)
    invalid = [([0, 3], [0, 1]), ([0, 1], [-1, 1]), ([0, 1], [0])]
    if "Grad" not in op:
        invalid.append(([0, 1, 2], [1, 0, 1]))
    if op not in SPARSE:
        invalid.append(([0, 1], [0, 2]))
    for rows, ids in invalid:
        yield sparse_sample(
            op, dtype, array(rows, "int64"), array(ids, "int64"), 3, (2,), 2
        ).raises()
