"""Blocks, patches, diagonals and slice updates."""

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, Variable, array, samples, values
from tests.ops.samples.movement import slice_arguments


@samples("SpaceToBatch", "SpaceToBatchND", "BatchToSpace", "BatchToSpaceND")
def batch_blocks(op, dtype):
    def sample(shape, blocks, margins):
        arguments = {"block_shape": blocks} if op.endswith("ND") else {"block_size": blocks[0]}
        if op.startswith("Space"):
            return Sample(input=values(shape, dtype), paddings=margins, **arguments)
        sides = -(-(shape[1 : len(blocks) + 1] + np.sum(margins, 1)) // blocks)
        batches = (shape[0] * np.prod(blocks), *sides, *shape[len(blocks) + 1 :])
        return Sample(input=values(batches, dtype), crops=margins, **arguments)

    none = [[0, 0], [0, 0]]
    yield sample((2, 5, 7, 3), [2, 2], [[1, 0], [2, 1]])
    yield sample((2, 3, 6, 4), [3, 3], none)
    yield sample((0, 2, 2, 1), [2, 2], none)
    yield sample((1, 2, LONG[0], 1), [2, 2], [[0, 0], [1, 0]])
    if op.endswith("ND"):
        yield sample((2, 7), [3], [[0, 2]])
        yield sample((2, 4, 3, 5, 2, 2), [2, 1, 3], [[0, 0], [0, 0], [1, 0]])
        yield sample((2, 0, 3), [2], [[1, 1]])
    yield sample((2, 4, 4, 1), [2, 2], [[-1, 1], [0, 0]]).raises()
    uneven = sample((2, 4, 4, 1), [2, 2], none)
    uneven.arguments["input"] = values((3, 3, 3, 1), dtype)
    yield uneven.raises()


@samples("SpaceToDepth", "DepthToSpace")
def depth_blocks(op, dtype):
    def channels_first(input, block_size, data_format):
        moved = getattr(tf.raw_ops, op)(input=np.moveaxis(input, 1, -1), block_size=block_size)
        return np.moveaxis(moved, -1, 1)

    for shape, size in (((2, 3, 6, 18), 3), ((1, 4, 2, 16), 2), ((0, 2, 2, 4), 2)):
        yield Sample(input=values(shape, dtype), block_size=size)
    yield Sample(input=values((1, 2, LONG[1], 4), dtype), block_size=2)
    planes = values((2, 8, 4, 6), dtype)
    yield Sample(input=planes, block_size=2, data_format="NCHW").against(channels_first)
    yield Sample(input=values((1, 3, 3, 3), dtype), block_size=2).raises()


@samples("ExtractImagePatches", "ExtractVolumePatches")
def patches(op, dtype):
    def sample(shape, size, strides, padding, rates=(1, 1)):
        if op == "ExtractImagePatches":
            arguments = {"images": values(shape, dtype), "rates": [1, *rates, 1]}
        else:
            arguments = {"input": values((shape[0], 3, *shape[1:]), dtype)}
            size, strides = (2, *size), (1, *strides)
        return Sample(ksizes=[1, *size, 1], strides=[1, *strides, 1], padding=padding, **arguments)

    yield sample((2, 5, 7, 3), (3, 2), (1, 2), "SAME")
    yield sample((2, 9, 8, 4), (4, 4), (4, 4), "VALID")
    yield sample((0, 5, 7, 3), (3, 2), (1, 2), "SAME")
    yield sample((1, 7, 9, 2), (3, 2), (2, 1), "SAME", (2, 3))
    yield sample((1, 7, 9, 2), (1, 2), (4, 5), "SAME")
    yield sample((1, 2, 2, 2), (5, 5), (1, 1), "SAME")
    yield sample((1, 1, LONG[2], 1), (1, 2), (1, 1), "VALID")
    yield sample((5, 7, 3), (3, 2), (1, 2), "SAME").raises()


@samples("MirrorPad", "MirrorPadGrad")
def mirror_pad(op, dtype):
    def sample(shape, paddings, mode):
        if op == "MirrorPad":
            return Sample(input=values(shape, dtype), paddings=paddings, mode=mode)
        padded = values(shape + np.sum(paddings, 1), dtype)
        return Sample(input=padded, paddings=paddings, mode=mode).close(terms=3 ** len(shape))

    for mode in ("REFLECT", "SYMMETRIC"):
        yield sample((2, 5, 7, 3), [[0, 0], [2, 1], [3, 6], [0, 0]], mode)
        yield sample((3, 2, 3), [[2, 2], [1, 0], [1, 2]], mode)
    yield sample((3,), [[3, 3]], "SYMMETRIC")
    empty = sample((0, 3), [[0, 0], [1, 1]], "SYMMETRIC")
    yield empty if op == "MirrorPad" else empty.raises()
    yield sample(LONG[2:], [[LONG[0], 1]], "REFLECT")
    yield sample((3,), [[3, 0]], "REFLECT").raises()
    yield sample((3,), [[-1, 0]], "SYMMETRIC").raises()


@samples("Roll")
def roll(op, dtype):
    for shape, shift, axis in (
        ((3, 5, 7), [1, -2], [1, 2]),
        ((9,), 31, -1),
        ((0, 3), [1], [0]),
        ((4, 5), [1, 3, 5], [0, 0, 1]),
        (LONG[2:], [LONG[0]], [0]),
    ):
        yield Sample(input=values(shape, dtype), shift=shift, axis=axis)
    yield Sample(input=values((3,), dtype), shift=[1], axis=[1]).raises()
    yield Sample(input=values((3,), dtype), shift=[1, 1], axis=[0]).raises()


@samples("Reverse")
def reverse(op, dtype):
    for shape, dims in (((3, 5, 7), [1, 0, 1]), ((), []), ((3, 0), [1, 1]), (LONG[2:], [1])):
        yield Sample(tensor=values(shape, dtype), dims=array(dims, "bool"))
    yield Sample(tensor=values((3, 5), dtype), dims=[True]).raises()


@samples("Diag", "DiagPart")
def tensor_diagonal(op, dtype):
    for shape in ((7,), (2, 3), (0,), (257,)):
        if op == "Diag":
            yield Sample(diagonal=values(shape, dtype))
        else:
            yield Sample(input=values(shape * 2, dtype))
    if op == "Diag":
        yield Sample(diagonal=values((), dtype)).raises()
    else:
        yield Sample(input=values((2, 3), dtype)).raises()


@samples("MatrixBandPart", "BatchMatrixBandPart")
def band_part(op, dtype):
    for shape, below, above in (
        ((2, 5, 7), 1, 2),
        ((7, 5), -1, 0),
        ((2, 0, 3), 0, 0),
        ((3, 2, 4, 4), 0, -1),
        ((3, 5), -1, -1),
        ((LONG[2], 2), LONG[0], 0),
    ):
        yield Sample(input=values(shape, dtype), num_lower=below, num_upper=above)
    if op == "MatrixBandPart":
        yield Sample(input=values((3, 3), dtype), num_lower=4, num_upper=0).raises()
        yield Sample(input=values((3,), dtype), num_lower=0, num_upper=0).raises()


def diagonal_sample(op, dtype, shape, k=0, align="LEFT_LEFT", sized=True):
    """`shape` is that of the matrices."""
    low, high = np.min(k), np.max(k)
    length = min(shape[-2] + min(high, 0), shape[-1] - max(low, 0))
    packed = (*shape[:-2], *([high - low + 1] if high > low else []), max(length, 0))
    arguments = {"align": align} if op.endswith("V3") else {}
    if "Part" in op or "Set" in op:
        arguments["input"] = values(shape, dtype)
    if "Part" not in op:
        arguments["diagonal"] = values(packed, dtype)
    if op[-1].isdigit():
        arguments["k"] = k
        if "Set" not in op:
            arguments["padding_value"] = values((), dtype)
        if "input" not in arguments:
            arguments["num_rows"], arguments["num_cols"] = shape[-2:] if sized else (-1, -1)
    return Sample(**arguments)


@samples(
    *(
        form.format(name)
        for name in ("MatrixDiag", "MatrixDiagPart", "MatrixSetDiag")
        for form in ("{}", "{}V2", "{}V3", "Batch{}")
    )
)
def matrix_diagonals(op, dtype):
    banded = op[-1].isdigit()
    if banded:
        yield diagonal_sample(op, dtype, (2, 5, 7), [-2, 3], "RIGHT_LEFT")
        yield diagonal_sample(op, dtype, (7, 5), [-6, -3], "LEFT_RIGHT")
        yield diagonal_sample(op, dtype, (2, 4, 6), [1, 4], "RIGHT_RIGHT")
        yield diagonal_sample(op, dtype, (2, 4, 3), [-1, 1], sized=False)
        yield diagonal_sample(op, dtype, (3, 5), [-2], sized=False)
        yield diagonal_sample(op, dtype, (2, LONG[1]), LONG[0])
        yield diagonal_sample(op, dtype, (3, 3), [1, -1]).raises()
        if "Part" in op or "Set" in op:
            yield diagonal_sample(op, dtype, (3, 3), 3).raises()
    for shape in ((2, 5, 7), (4, 3), (2, 0, 0), (LONG[2], 2, 2)):
        yield diagonal_sample(op, dtype, shape)
    if "Set" in op and not op.startswith("Batch"):
        sample = diagonal_sample(op, dtype, (3, 3))
        sample.arguments["diagonal"] = values((2,), dtype)
        yield sample.raises()


@samples("TensorStridedSliceUpdate", "ResourceStridedSliceAssign")
def slice_update(op, dtype):
    def sample(shape, index, value_shape=None):
        whole = values(shape, dtype)
        value = values(whole[index].shape if value_shape is None else value_shape, dtype)
        target = {"input": whole} if op.startswith("Tensor") else {"ref": Variable(whole)}
        return Sample(**target, value=value, **slice_arguments(index))

    yield sample((5, 7), np.s_[1:4, ::2])
    yield sample((3, 5, 7), np.s_[::-1, None, -2, 5:0:-2])
    yield sample((5, 7), np.s_[3:1])
    yield sample((9,), np.s_[4])
    yield sample((5, 7), np.s_[1:4], (7,))
    yield sample((5, 7), np.s_[1:4, 2], (1, 3))
    yield sample(LONG[2:], np.s_[:0:-1])
    yield sample((5, 7), np.s_[1:4], (2, 7)).raises()
    yield sample((5, 7), np.s_[5], (7,)).raises()


@samples("Empty", "_ParallelConcatStart")
def blank(op, dtype):
    for shape in ([3, 5], [], [0, 2], [LONG[2]]):
        # What the CPU leaves unwritten is zeros here.
        zeros = array(np.zeros(shape), dtype)
        yield Sample(shape=shape, dtype=dtype).against(lambda zeros=zeros, **_: zeros)
    if op == "Empty":
        yield Sample(shape=[2, 3], dtype=dtype, init=True)
        yield Sample(shape=[2, -3], dtype=dtype).raises()


@samples("ParallelConcat")
def parallel_concat(op, dtype):
    for count, row in ((3, (5, 7)), (1, ()), (2, LONG[2:])):
        rows = [values((1, *row), dtype) for _ in range(count)]
        # The CPU runs this op only after rewriting it.
        yield Sample(values=rows, shape=[count, *row]).against(
            lambda values, **_: np.concatenate(values)
        )


@samples("_ParallelConcatUpdate")
def parallel_concat_update(op, dtype):
    for shape, row in (((3, 5), 1), ((LONG[2],), LONG[1])):
        yield Sample(value=values(shape, dtype), update=values((1, *shape[1:]), dtype), loc=row)
