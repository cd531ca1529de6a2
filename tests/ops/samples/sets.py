"""Finding, bucketing and reordering ids and sparse coordinates."""

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, rng, samples, values, with_specials


@samples("Unique", "UniqueWithCounts")
def unique(op, dtype):
    for count, kinds in ((40, 9), (1, 1), (0, 1), (LONG[2], 3000)):
        yield Sample(x=between(-kinds, kinds, (count,), dtype))
    yield Sample(x=values((70,), dtype), out_idx=tf.int64)
    yield Sample(x=values((2, 3), dtype)).raises()


@samples("Bucketize")
def bucketize(op, dtype):
    for x in (
        with_specials(values((5, 7), dtype)),
        array([-1, 0, 0.5], dtype),
        values((0,), dtype),
    ):
        yield Sample(input=x, boundaries=[-1.0, 0.0, 0.0, 0.5])
    yield Sample(input=values((2,), dtype), boundaries=[1.0, 0.0]).raises()


def coordinates(count, shape):
    places = rng.choice(np.prod(shape), count, replace=False)
    return array(np.stack(np.unravel_index(places, shape), 1), "int64")


@samples("SparseReorder")
def reorder(op, dtype):
    for count, shape in ((30, [7, 9]), (0, [2]), (500, [3, 1 << 33, 5])):
        given = {"input_indices": coordinates(count, shape), "input_shape": shape}
        yield Sample(**given, input_values=values((count,), dtype))
    outside = array([[3, 0], [0, 1]], "int64")
    yield Sample(
        input_indices=outside, input_values=values((2,), dtype), input_shape=[2, 2]
    ).declined()


@samples("SparseReshape")
def reshape(op, dtype):
    def sample(count, old, new):
        return Sample(input_indices=coordinates(count, old), input_shape=old, new_shape=new)

    yield sample(30, [6, 10], [4, -1, 3])
    yield sample(99, [3, 1 << 33], [1 << 20, -1])
    yield sample(0, [4], [2, 2])
    yield sample(2, [4], [3, -1]).raises()
    yield sample(2, [4], [-1, -1]).raises()


@samples("SparseConcat")
def concat(op, dtype):
    def sample(axis, *parts):
        return Sample(
            indices=[coordinates(*each) for each in parts],
            values=[values((count,), dtype) for count, _ in parts],
            shapes=[array(shape, "int64") for _, shape in parts],
            concat_dim=axis,
        )

    yield sample(1, (9, [4, 5]), (0, [4, 2]), (7, [4, 3]))
    yield sample(0, (9, [4, 5, 2]), (30, [1 << 33, 5, 2]))
    yield sample(-1, (0, [2]), (0, [3]))
    yield sample(1, (2, [4, 5]), (2, [3, 5])).raises()
    yield sample(2, (2, [4, 5]), (2, [4, 5])).raises()


@samples("SparseSplit")
def split(op, dtype):
    def sample(count, shape, axis, parts):
        given = {"indices": coordinates(count, shape), "values": values((count,), dtype)}
        return Sample(split_dim=axis, **given, shape=shape, num_split=parts)

    yield sample(30, [7, 11], 1, 3)
    yield sample(3, [9, 2, 2], 0, 9)
    yield sample(0, [4, 2], -1, 2)
    yield sample(3, [4, 2], 1, 3).raises()
    outside = {"indices": array([[0, 1], [5, 1]], "int64"), "values": values((2,), dtype)}
    yield Sample(split_dim=1, **outside, shape=[3, 4], num_split=2).raises()


@samples("RaggedGather")
def ragged_gather(op, dtype):
    def sample(splits, indices, shape=(9, 2)):
        return Sample(
            params_nested_splits=[array(each, "int64") for each in splits],
            params_dense_values=values(shape, dtype),
            indices=array(indices, "int64"),
            OUTPUT_RAGGED_RANK=len(splits) + np.ndim(indices) - 1,
        )

    rows = [0, 2, 2, 7, 9]
    yield sample([rows], [3, 1, 2, 2, 0])
    yield sample([[0, 1, 1, 4], rows], [[2, 1, 0], [0, 0, 2]], (9,))
    yield sample([rows], [1])
    yield sample([rows], [])
    yield sample([rows], [0, 4]).raises()
    yield sample([[0, 5, 2, 9]], [0]).raises()
    yield sample([[0, 10]], [0]).raises()


@samples("RaggedRange")
def ragged_range(op, dtype):
    def sample(starts, limits, deltas):
        given = {"starts": starts, "limits": limits, "deltas": deltas}
        return Sample(**{name: array(each, dtype) for name, each in given.items()})

    yield sample([0, 5, 8, -3, 9], [3, 5, 2, 11, 0], [1, 2, -4, 7, 1])
    yield sample(2**40, [2**40 + 2, 0, 2**40 + 9], 4)
    yield sample(1, 4, 1)
    yield sample([], [], 1)
    yield sample([4], [1], 1)
    yield sample([0, 1], [3, 4], [1, 0]).raises()
    yield sample([0, 1], [3, 4, 5], 1).raises()
