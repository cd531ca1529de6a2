"""Ops that make, slice, join and reorder tensors."""

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, samples, values, with_specials

SHAPES = ((5, 7), (), (0, 3), (1,), LONG[2:])


@samples("Fill")
def fill(op, dtype):
    for shape in SHAPES:
        yield Sample(dims=np.array(shape, np.int32), value=values((), dtype))
    yield Sample(dims=np.array([3, 2], np.int64), value=values((), dtype))
    yield Sample(dims=[2, -1], value=values((), dtype)).raises()
    yield Sample(dims=[2], value=values((2,), dtype)).raises()


@samples("ZerosLike", "OnesLike", "DeepCopy", "Snapshot", "Copy")
def like(op, dtype):
    name = "input" if op in ("Snapshot", "Copy") else "x"
    for shape in SHAPES:
        yield Sample(**{name: values(shape, dtype)})
    yield Sample(**{name: with_specials(values((9,), dtype))})


@samples("Bitcast")
def bitcast(op, dtype):
    size = tf.as_dtype(dtype).size
    for target in ("uint8", "int64", "uint16", "uint32"):
        ratio = tf.as_dtype(target).size // size
        yield Sample(input=values((3, ratio) if ratio > 1 else (3,), dtype), type=target)
    yield Sample(input=values((0,), dtype), type=tf.uint8)
    if size < 8:
        yield Sample(input=values((3,), dtype), type=tf.int64).raises()


@samples("BroadcastTo")
def broadcast_to(op, dtype):
    for start, end in (
        ((3, 1), [2, 3, 5]),
        ((), [7]),
        ((3, 5), [3, 5]),
        ((1, 3), [0, 3]),
        ((2, 1, 3, 1, 2), [2, 3, 3, 2, 2]),
        ((1, 2), [LONG[1], 2]),
    ):
        yield Sample(input=values(start, dtype), shape=end)
    yield Sample(input=values((3,), dtype), shape=np.array([2, 3], np.int64))
    yield Sample(input=values((3,), dtype), shape=[2, 4]).raises()
    yield Sample(input=values((2, 3), dtype), shape=[3]).raises()


@samples("Tile")
def tile(op, dtype):
    def sample(shape, multiples, index="int32"):
        x = values(shape, dtype)
        tiled = Sample(input=x, multiples=array(multiples, index))
        # The CPU kernel lacks this dtype.
        return tiled.against(lambda **_: np.tile(x, multiples)) if dtype == "uint16" else tiled

    yield sample((3, 5), [2, 3])
    yield sample((3,), [1], "int64")
    yield sample((2, 3), [0, 2])
    yield sample((), [])
    yield sample((2, 1, 3, 2), [2, 3, 1, 2])
    yield sample((2, 2, 2, 2, 2), [2, 2, 2, 2, 2])
    yield sample((1,), LONG[2:])
    yield sample((2, 3), [2]).raises()
    yield sample((2, 3), [2, -1]).raises()


@samples("Transpose", "ConjugateTranspose")
def transpose(op, dtype):
    for shape, perm in (
        ((5, 7), [1, 0]),
        ((2, 3, 5, 7), [0, 3, 1, 2]),
        ((3, 0, 2), [2, 0, 1]),
        ((67, 35), [1, 0]),
        ((3, 33, 65), [0, 2, 1]),
        ((3, 5, 7), [1, 0, 2]),
        ((3, 1, 5), [1, 0, 2]),
        ((3, 5), [0, 1]),
        ((2, 3, 2, 3, 2, 3, 2), [6, 4, 2, 0, 5, 3, 1]),
        ((LONG[2], 2), [1, 0]),
        ((2, LONG[0]), [1, 0]),
    ):
        yield Sample(x=values(shape, dtype), perm=perm)
    x = values((2, 3), dtype)
    yield Sample(x=x, perm=np.array([1, 0], np.int64))
    for perm in ([0, 0], [0, 2], [0]):
        yield Sample(x=x, perm=perm).raises()


@samples("ReverseV2")
def reverse(op, dtype):
    for shape, axis in (
        ((3, 5, 7), [0, 2]),
        ((9,), [-1]),
        ((0, 3), [1]),
        ((3, 5), []),
        ((3, 5, 2), [1]),
        (LONG[2:], [0]),
    ):
        yield Sample(tensor=values(shape, dtype), axis=array(axis, "int32"))
    for axis in ([2], [1, -1]):
        yield Sample(tensor=values((2, 3), dtype), axis=axis).raises()


@samples("Pad", "PadV2")
def pad(op, dtype):
    def sample(shape, paddings, index="int32"):
        constant = {"constant_values": values((), dtype)} if op == "PadV2" else {}
        return Sample(input=values(shape, dtype), paddings=array(paddings, index), **constant)

    yield sample((3, 5), [[1, 2], [3, 1]])
    yield sample((7,), [[1, 0]], "int64")
    yield sample((0, 3), [[1, 1], [0, 2]])
    yield sample((2, 3), [[0, 0], [0, 0]])
    yield sample((2, 5, 5, 3), [[0, 0], [1, 2], [2, 1], [0, 0]])
    yield sample(LONG[:1], [[1, 1]])
    yield sample((2, 3), [[1, 1]]).raises()
    yield sample((2, 3), [[1, -1], [0, 0]]).raises()


@samples("Slice")
def slices(op, dtype):
    def sample(shape, begin, size, index="int32"):
        x = values(shape, dtype)
        return Sample(input=x, begin=array(begin, index), size=array(size, index))

    yield sample((5, 7), [1, 2], [3, 3])
    yield sample((9,), [1], [-1], "int64")
    yield sample((5, 7), [5, 0], [0, 7])
    yield sample((5, 7), [0, 0], [-1, -1])
    yield sample((4, 64), [1, 0], [2, 64])
    yield sample((3, 4, 5, 3), [1, 0, 2, 1], [2, -1, 3, 1])
    yield sample((LONG[2], 2), [1, 1], [LONG[1], 1])
    yield sample((5, 7), [1, 5], [1, 3]).raises()
    yield sample((5, 7), [-1, 0], [1, 1]).raises()
    yield sample((5, 7), [0], [1]).raises()


def slice_arguments(index):
    """The arguments of StridedSlice that mean `x[index]`."""
    index = index if isinstance(index, tuple) else (index,)
    masks = dict.fromkeys(("begin", "end", "ellipsis", "new_axis", "shrink_axis"), 0)
    bounds = []
    for position, item in enumerate(index):
        bit = 1 << position
        if isinstance(item, slice):
            bounds.append((item.start or 0, item.stop or 0, 1 if item.step is None else item.step))
            masks["begin"] |= bit * (item.start is None)
            masks["end"] |= bit * (item.stop is None)
        elif isinstance(item, int):
            bounds.append((item, item + 1, 1))
            masks["shrink_axis"] |= bit
        else:
            bounds.append((0, 0, 1))
            masks["new_axis" if item is None else "ellipsis"] |= bit
    begin, end, strides = np.array(bounds, np.int32).reshape(-1, 3).T
    named = {f"{name}_mask": mask for name, mask in masks.items()}
    return {"begin": begin, "end": end, "strides": strides, **named}


def strided_slice_sample(op, shape, index, dtype, result_shape=None):
    if op == "StridedSlice":
        return Sample(input=values(shape, dtype), **slice_arguments(index))
    dy = values(np.empty(shape)[index].shape if result_shape is None else result_shape, dtype)
    return Sample(shape=np.array(shape, np.int32), dy=dy, **slice_arguments(index))


@samples("StridedSlice", "StridedSliceGrad")
def strided_slice(op, dtype):
    for shape, index in (
        ((5, 7), np.s_[1:4, ::2]),
        ((3, 5, 7), np.s_[::-1, -2, 5:0:-2]),
        ((5, 7), np.s_[3:1]),
        ((3, 5, 7), np.s_[None, ..., 1, None]),
        ((5, 7), np.s_[:]),
        ((5, 7), np.s_[-99:99, 99:-99:-3]),
        ((9,), np.s_[4]),
        ((4, 64), np.s_[1:3]),
        ((0, 3), np.s_[:, 1]),
        (LONG[2:], np.s_[::-1]),
    ):
        yield strided_slice_sample(op, shape, index, dtype)
    for index in (np.s_[5], np.s_[::0], np.s_[..., 1, ...], np.s_[0, 0, 0]):
        yield strided_slice_sample(op, (5, 7), index, dtype, (7,)).raises()
    if op == "StridedSliceGrad":
        yield strided_slice_sample(op, (5, 7), np.s_[1:3], dtype, (3, 7)).raises()


@samples("Concat", "ConcatV2")
def concat(op, dtype):
    def sample(axis, *shapes):
        inputs = [values(shape, dtype) if isinstance(shape, tuple) else shape for shape in shapes]
        return Sample(values=inputs, **{"axis" if op == "ConcatV2" else "concat_dim": axis})

    yield sample(1, (3, 1), (3, 5), (3, 3))
    yield sample(0, (3,), (0,), (1,), (7,))
    yield sample(0, (0, 2), (0, 2))
    yield sample(-2, (2, 3, 5), (2, 1, 5))
    yield sample(0, *[(1, 3)] * 19)
    yield sample(1, *[with_specials(values((3, 3), dtype))] * 2)
    yield sample(1, (LONG[1], 1), (LONG[1], 2))
    yield sample(2, (2, 3), (2, 3)).raises()
    yield sample(0, (2, 3), (2, 4)).raises()
    yield sample(0, (2, 3), (3,)).raises()


@samples("Pack")
def pack(op, dtype):
    for count, shape, axis in (
        (3, (3, 5), 1),
        (5, (), 0),
        (2, (0, 3), -1),
        (1, (3,), 0),
        (3, (3, 5), -1),
        (2, LONG[:1], 0),
    ):
        yield Sample(values=[values(shape, dtype) for _ in range(count)], axis=axis)
    x = values((3,), dtype)
    yield Sample(values=[x, x], axis=0)
    yield Sample(values=[x, x], axis=2).raises()
    yield Sample(values=[x, values((4,), dtype)], axis=0).raises()


@samples("Unpack")
def unpack(op, dtype):
    for shape, axis in (
        ((3, 5, 7), 1),
        ((5,), 0),
        ((2, 0), 0),
        ((3, 64), 0),
        ((3, 5), -1),
        ((LONG[2], 2), 1),
    ):
        yield Sample(value=values(shape, dtype), num=shape[axis], axis=axis)
    yield Sample(value=values((3, 5), dtype), num=4, axis=0).raises()
    yield Sample(value=values((3, 5), dtype), num=0, axis=0).raises()
    yield Sample(value=values((3, 5), dtype), num=3, axis=2).raises()


@samples("Split")
def split(op, dtype):
    def sample(shape, axis, count):
        return Sample(value=values(shape, dtype), axis=axis, num_split=count)

    yield sample((3, 9), 1, 3)
    yield sample((15,), 0, 5)
    yield sample((0, 4), -1, 2)
    yield sample((4, 64), 0, 2)
    yield sample((3, 5), 0, 1)
    yield sample((LONG[0], 2), 1, 2)
    yield sample((3, 5), 1, 2).raises()
    yield sample((3, 5), 2, 1).raises()


@samples("SplitV")
def split_sizes(op, dtype):
    def sample(shape, axis, sizes, index="int64"):
        x = values(shape, dtype)
        return Sample(value=x, size_splits=array(sizes, index), axis=axis, num_split=len(sizes))

    yield sample((3, 9), 1, [1, 5, 3])
    yield sample((15,), 0, [3, -1, 0, 1], "int32")
    yield sample((0, 4), -1, [1, 3])
    yield sample((4, 64), 0, [1, 3])
    yield sample(LONG[2:], 0, [1, LONG[1]])
    for sizes in ([2, 2], [-1, -1], [7, -1], [7, -2]):
        yield sample((3, 5), 1, sizes).raises()


@samples("OneHot")
def one_hot(op, dtype):
    def sample(shape, depth, axis=-1, index="int64"):
        indices = between(0 if index == "uint8" else -2, abs(depth) + 2, shape, index)
        on, off = array(3, dtype), array(0 if dtype == "bool" else -1, dtype)
        return Sample(indices=indices, depth=depth, on_value=on, off_value=off, axis=axis)

    yield sample((3, 5), 7)
    yield sample((3, 5), 3, 0, "int32")
    yield sample((3, 5), 3, 1, "uint8")
    yield sample((), 5)
    yield sample((0,), 5)
    yield sample((3,), 0)
    yield sample(LONG[2:], 2)
    yield sample((2,), LONG[1])
    beyond_32_bits = sample((3,), 4)
    beyond_32_bits.arguments["indices"] = array([2**32 + 1, 1, -(2**32) + 2], "int64")
    yield beyond_32_bits
    yield sample((3,), -1).raises()
    yield sample((3,), 4, 2).raises()
