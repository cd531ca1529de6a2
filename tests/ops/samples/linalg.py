"""Factorisations, solves, inverses and determinants, of matrices that are well conditioned."""

import itertools

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, rng, samples, values
from tests.overrides import has_float64

# Batch shapes and sizes: within one block, several to a group, and over several blocks.
SIZES = (((2,), 5), ((), 1), ((), 32), ((3, 7), 3), ((2,), 33), ((), 100), ((0,), 3), ((2,), 0))
SIZES += (((LONG[2] // 16,), 2),)
SINGULAR = ([[1, 2], [2, 4]], [[0, 0], [0, 0]], [[3, 7, 1], [5, 1, 9], [3, 7, 1]])


def general(batch, size, dtype):
    """Its singular values are near 1, and it needs pivoting."""
    orthogonal = np.linalg.qr(rng.standard_normal((*batch, size, size))).Q
    return array(orthogonal * np.exp(rng.uniform(-0.3, 0.3, (*batch, 1, size))), dtype)


def positive_definite(batch, size, dtype):
    root = general(batch, size, "float64")
    return array(root @ root.swapaxes(-1, -2), dtype)


def only_lower(matrices):
    return np.where(np.tri(matrices.shape[-1], dtype=bool), matrices, np.nan)


def misshapen(dtype):
    return values((2, 3), dtype), values((3,), dtype), values((), dtype)


def with_nan(matrices, *place):
    matrices[place] = np.nan
    return matrices


@samples("Cholesky")
def cholesky(op, dtype):
    def lower_factor(input):
        # Above the NaNs of a failure, the CPU leaves its output unwritten.
        return tf.linalg.band_part(tf.linalg.cholesky(input), -1, 0)

    for batch, size in SIZES:
        yield Sample(input=positive_definite(batch, size, dtype)).close(terms=size)
    yield Sample(input=only_lower(positive_definite((), 70, dtype))).close(terms=70)
    yield Sample(input=with_nan(positive_definite((2,), 5, dtype), 0, 3, 1)).close(terms=5)
    yield from (Sample(input=each).raises() for each in misshapen(dtype))
    if dtype == "float64" and not has_float64():
        return  # The fallback would leave the same part unwritten.
    for size, place in ((4, 2), (70, 0), (70, 40), (70, 69)):
        matrices = positive_definite((3,), size, dtype)
        matrices[1, place, place] = -1
        yield Sample(input=matrices).close(terms=size).against(lower_factor)
    yield Sample(input=np.ones((3, 3), dtype)).against(lower_factor)


@samples("MatrixTriangularSolve")
def triangular_solve(op, dtype):
    def sample(batch, size, columns, sides=None, lower=True, adjoint=False):
        factor = only_lower(np.linalg.cholesky(positive_definite(batch, size, dtype)))
        matrix = factor if lower else factor.swapaxes(-1, -2)
        rhs = values((*(batch if sides is None else sides), size, columns), dtype)
        return Sample(matrix=matrix, rhs=rhs, lower=lower, adjoint=adjoint).close(terms=2 * size)

    first = sample((2,), 5, 3)
    first.arguments["matrix"] = np.nan_to_num(first.arguments["matrix"])  # For its gradient.
    yield first
    for batch, size in SIZES:
        yield sample(batch, size, 1)
    for lower, adjoint in itertools.product((False, True), repeat=2):
        yield sample((2,), 70, 67, lower=lower, adjoint=adjoint)
    for batch, sides in (((), (3,)), ((3,), ()), ((2, 1), (1, 3)), ((2, 1, 2), (3, 1))):
        yield sample(batch, 35, 2, sides)
    yield sample((), 3, 0)
    yield sample((), 2, LONG[2])
    yield Sample(matrix=array([[1, 0], [1, 0]], dtype), rhs=array([[1, 0], [2, 0]], dtype))
    yield sample((2,), 3, 1, (3,)).raises()
    for each in misshapen(dtype):
        yield Sample(matrix=each, rhs=values((3, 1), dtype)).raises()
        yield Sample(matrix=values((3, 3), dtype), rhs=each).raises()


@samples("MatrixSolve", "MatrixInverse", "Lu")
def elimination(op, dtype):
    def sample(matrices, columns=3, **attributes):
        size = matrices.shape[-1] if matrices.ndim else 0
        if op != "MatrixSolve":
            return Sample(input=matrices, **attributes).close(terms=4 * size)
        rhs = values((*matrices.shape[:-1], columns), dtype)
        return Sample(matrix=matrices, rhs=rhs, **attributes).close(terms=4 * size)

    for batch, size in (*SIZES, ((), 290)):
        yield sample(general(batch, size, dtype))
    option = {"output_idx_type": tf.int64} if op == "Lu" else {"adjoint": True}
    yield sample(general((2,), 40, dtype), 45, **option)
    yield sample(with_nan(general((2,), 3, dtype), 0, 2, 2))
    yield sample(with_nan(general((), 3, dtype), 0, 0)).raises()
    yield from (sample(array(each, dtype)).raises() for each in SINGULAR)
    one_singular = general((3,), 40, dtype)
    one_singular[1, :, 37] = 0
    yield sample(one_singular).raises()
    yield from (sample(each).raises() for each in misshapen(dtype))
    if op == "MatrixSolve":
        yield sample(array(SINGULAR[0], dtype), 0)
        for shape in ((2, 4, 1), (1, 3, 1), (3, 1), (3,)):
            yield Sample(matrix=general((2,), 3, dtype), rhs=values(shape, dtype)).raises()


@samples("MatrixDeterminant", "LogMatrixDeterminant")
def determinant(op, dtype):
    def sample(matrices):
        size = matrices.shape[-1]
        return Sample(input=matrices).close(4 * size, terms=2 * size * op.startswith("Log"))

    for batch, size in SIZES:
        yield sample(general(batch, size, dtype))
    yield from (sample(array(each, dtype)) for each in SINGULAR)
    yield sample(with_nan(general((2,), 3, dtype), 0, 1, 1))
    # Partial products would overflow.
    yield Sample(input=array(np.diag([1e30, -1e30, 1e-30, 1e-30]), dtype)).close(terms=70)
    yield from (Sample(input=each).raises() for each in misshapen(dtype))


@samples("Qr")
def qr(op, dtype):
    def sample(matrices, **options):
        return Sample(input=array(matrices, dtype), **options).close(terms=4 * matrices.shape[-2])

    for shape in ((2, 9, 4), (4, 9), (1, 1), (3, 1, 5), (70, 33), (0, 3, 2)):
        yield sample(values(shape, dtype))
        yield sample(values(shape, dtype), full_matrices=True)
    yield sample(np.triu(values((5, 5), dtype)))
    yield sample(np.zeros((3, 2)))
    yield Sample(input=values((3,), dtype)).raises()
