"""Ops on sparse tensors."""

from itertools import product

import numpy as np

from tests.ops.sample import LONG, Sample, array, rng, samples, values
from tests.ops.samples.indexing import coordinates, terms

OUTSIDE = array([[1, 1], [2, 5]], "int64")


def rising(shape, count, dtype="int64"):
    cells = np.sort(rng.choice(np.prod(shape), count, replace=False))
    return array(np.stack(np.unravel_index(cells, shape), axis=-1), dtype)


@samples("SparseToDense")
def densify(op, dtype):
    def sample(places, shape, value_shape, **options):
        return Sample(
            sparse_indices=places,
            output_shape=array(shape, places.dtype),
            sparse_values=values(value_shape, dtype),
            default_value=values((), dtype),
            **options,
        )

    yield sample(rising((4, 3, 5), 11), (4, 3, 5), 11)
    yield sample(array([1, 4, 5], "int32"), (7,), ())
    yield sample(coordinates((2, 3), 9), (2, 3), 9, validate_indices=False)
    yield sample(array(2, "int64"), (4,), ())
    yield sample(rising((4, 3), 0), (4, 3), 0)
    yield sample(rising((2, LONG[0]), LONG[2]), (2, LONG[0]), LONG[2])
    yield sample(OUTSIDE, (4, 5), 2).raises()
    yield sample(OUTSIDE, (4, 5), 2, validate_indices=False).raises()
    for disorder in ([3, 1], [1, 1]):
        yield sample(array(disorder, "int64"), (4,), 2).raises()


def sparse_sample(op, dtype, places, shape, dense_shape, **options):
    return Sample(
        a_indices=places,
        a_values=terms("Add", len(places), dtype),
        a_shape=array(shape, places.dtype if op.endswith("Add") else "int64"),
        b=terms("Add", dense_shape, dtype),
        **options,
    )


@samples("SparseTensorDenseAdd")
def sums(op, dtype):
    for shape, count in (((3, 2, 4), 30), ((5,), 0), ((2, LONG[1]), LONG[2])):
        yield sparse_sample(op, dtype, coordinates(shape, count), shape, shape)
    yield sparse_sample(op, dtype, OUTSIDE, (4, 5), (4, 5)).raises()
    yield sparse_sample(op, dtype, OUTSIDE, (4, 6), (4, 7)).raises()


@samples("SparseTensorDenseMatMul")
def products(op, dtype):
    def sample(rows, inner, columns, count, flip_a=False, flip_b=False, index="int64"):
        shape = (inner, rows) if flip_a else (rows, inner)
        dense = (columns, inner) if flip_b else (inner, columns)
        places = coordinates(shape, count, index)
        made = sparse_sample(op, dtype, places, shape, dense, adjoint_a=flip_a, adjoint_b=flip_b)
        return made.close(0)

    for flip_a, flip_b in product((False, True), repeat=2):
        yield sample(5, 7, 3, 20, flip_a, flip_b)
    yield sample(5, 7, 3, 0)
    yield sample(2, LONG[0], 2, LONG[2], index="int32")
    yield sample(LONG[1], 3, 2, 50, flip_a=True)
    rounded = sample(4, 9, 40, 30)
    rounded.arguments.update(a_values=values(30, dtype), b=values((9, 40), dtype))
    yield rounded.close(terms=8)
    yield sparse_sample(op, dtype, OUTSIDE, (4, 5), (5, 2)).raises()
    yield sparse_sample(op, dtype, OUTSIDE, (4, 6), (5, 2)).raises()


@samples("SparseSlice", "SparseSliceGrad")
def slices(op, dtype):
    def sample(shape, count, start, size):
        places, start, size = rising(shape, count), array(start, "int64"), array(size, "int64")
        if op == "SparseSlice":
            entries, shape = values(count, dtype), array(shape, "int64")
            return Sample(indices=places, values=entries, shape=shape, start=start, size=size)
        moved = places[((places >= start) & (places < start + size)).all(1)] - start
        return Sample(
            backprop_val_grad=values(len(moved), dtype),
            input_indices=places,
            input_start=start,
            output_indices=moved,
        )

    yield sample((5, 7), 20, (1, 2), (3, 9))
    yield sample((4, 3, 5), 31, (0, 1, 1), (4, 1, 3))
    yield sample((5, 7), 20, (6, 0), (2, 0))
    yield sample((9,), 0, (2,), (4,))
    yield sample((2, LONG[0]), LONG[2], (1, 5), (1, LONG[1]))
    invalid = sample((5, 7), 20, (1, 2), (3, 9))
    name = "start" if op == "SparseSlice" else "input_start"
    invalid.arguments[name] = array([1, 2, 3], "int64")
    yield invalid.raises()


@samples("SparseFillEmptyRows")
def fill_rows(op, dtype):
    def sample(places, shape):
        return Sample(
            indices=places,
            values=values(len(places), dtype),
            dense_shape=array(shape, "int64"),
            default_value=values((), dtype),
        )

    for shape, count in (((9, 4), 7), ((2, 3, 2), 30), ((3, 2), 0), ((LONG[2], 2), LONG[0])):
        yield sample(coordinates(shape, count), shape)
    yield sample(rising((2, 3), 6), (2, 3))
    yield sample(OUTSIDE[:0], (0, 3))
    yield sample(OUTSIDE, (2, 9)).raises()


@samples("SparseFillEmptyRowsGrad")
def fill_rows_gradient(op, dtype):
    for given, total in ((5, 9), (0, 3), (4, 4), (0, 0), (LONG[0], LONG[2])):
        places = rng.permutation(total)[:given]
        yield Sample(reverse_index_map=places, grad_values=values(total, dtype)).close(terms=4)
    yield Sample(reverse_index_map=OUTSIDE[1], grad_values=values(4, dtype)).raises()
