"""Reductions of the rows that share an id."""

from tests.ops.sample import LONG, Sample, array, between, samples, values
from tests.ops.samples.indexing import indices, terms

REDUCTIONS = ("Sum", "Prod", "Max", "Min")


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
