"""Shapes and geometries that nobody thought to list. The search is the same on every run."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as shapes

from tests.ops.harness import check
from tests.ops.sample import Sample, reseed, values
from tests.ops.samples.convolutions import DEPTHWISE, PLANAR, convolution_sample
from tests.ops.samples.movement import strided_slice_sample
from tests.ops.samples.pooling import pooling_sample
from tests.ops.samples.products import product
from tests.ops.samples.reductions import reduction_sample, softmax_sample
from tests.ops.windows import Window
from tests.overrides import GEMM_VARIANTS, forced_gemm

pytestmark = pytest.mark.usefixtures("strict_placement")
seeded = settings(max_examples=40, derandomize=True, database=None, deadline=None)

FLOATS = st.sampled_from(["float32", "float16", "bfloat16"])
WIDTHS = st.sampled_from(["float32", "float16", "uint8", "int64"])
SHAPES = shapes.array_shapes(min_dims=1, max_dims=5, min_side=1, max_side=6)


def pairs(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high))


@st.composite
def windows(draw, *, dilated, explicit, channels):
    size = draw(pairs(1, 4))
    paddings = [st.just("SAME"), st.just("VALID")]
    if explicit:
        paddings.append(st.tuples(*(pairs(0, side - 1) for side in size)))
    window = Window(
        image=draw(pairs(1, 12)),
        size=size,
        strides=draw(pairs(1, 3)),
        padding=draw(st.one_of(paddings)),
        dilations=draw(pairs(1, 3 if dilated else 1)),
        channels_first=draw(st.booleans()),
        batch=draw(st.integers(1, 3)),
        channels=channels,
    )
    assume(min(window.output) > 0)
    reseed(0)
    return window


@seeded
@given(shapes.mutually_broadcastable_shapes(num_shapes=3, max_dims=5, max_side=5), FLOATS)
def test_broadcasting(broadcast, dtype):
    reseed(0)
    first, second, third = broadcast.input_shapes
    x, y = values(first, dtype), values(second, dtype)
    check("Sub", Sample(x=x, y=y).close(0))
    check("Less", Sample(x=x, y=y))
    check("SelectV2", Sample(condition=values(third, "bool"), t=x, e=y))


@seeded
@given(st.data(), shapes.array_shapes(min_dims=0, max_dims=3, max_side=12), WIDTHS)
def test_threads_that_take_several_turns(data, small, dtype):
    """A software adapter's do, from 8,192 elements on, or four times that in quads."""
    reseed(0)
    long = data.draw(st.integers(8_000, 200_000)) // int(np.prod(small))
    shape = data.draw(st.permutations([long, *small]))
    stretched = [data.draw(st.sampled_from([1, side])) for side in shape]
    x, y = values(shape, dtype), values(stretched, dtype)
    check("SelectV2", Sample(condition=values(shape, "bool"), t=x, e=y))
    check("ReverseV2", Sample(tensor=x, axis=np.int32([0])))
    check("Range", Sample(start=np.int64(3), limit=np.int64(np.prod(shape)), delta=np.int64(1)))


@seeded
@given(st.data(), SHAPES, WIDTHS)
def test_strided_slices(data, shape, dtype):
    reseed(0)
    index = data.draw(shapes.basic_indices(shape, allow_newaxis=True))
    assume(index != ())
    for op in ("StridedSlice", "StridedSliceGrad"):
        check(op, strided_slice_sample(op, shape, index, dtype))


@seeded
@given(st.data(), SHAPES, WIDTHS)
def test_transposes(data, shape, dtype):
    reseed(0)
    perm = data.draw(st.permutations(range(len(shape))))
    check("Transpose", Sample(x=values(shape, dtype), perm=np.array(perm, np.int32)))


@seeded
@given(st.data(), st.sampled_from(["Sum", "Max", "Mean"]), FLOATS, st.booleans())
def test_reductions(data, op, dtype, keep_dims):
    reseed(0)
    sides = st.sampled_from([1, 2, 3, 4, 5, 8, 33, 257, 1028])
    shape = data.draw(st.lists(sides, min_size=1, max_size=5).filter(lambda s: np.prod(s) < 1e5))
    axes = data.draw(shapes.valid_tuple_axes(len(shape)))
    check(op, reduction_sample(op, dtype, shape, axes, keep_dims))


@pytest.mark.parametrize("gemm", GEMM_VARIANTS)
@seeded
@given(st.tuples(*[st.integers(1, 150)] * 3), st.booleans(), st.booleans(), FLOATS)
def test_matrix_products(gemm, sizes, flip_a, flip_b, dtype):
    reseed(0)
    a, b = values(sizes[:2], dtype), values(sizes[1:], dtype)
    with forced_gemm(gemm):
        check("MatMul", product("MatMul", a, b, flip_a, flip_b))


@pytest.mark.parametrize("gemm", GEMM_VARIANTS)
@seeded
@given(st.data(), st.integers(1, 3), st.integers(1, 9), st.integers(1, 9), FLOATS)
def test_convolutions(gemm, data, groups, channels, filters, dtype):
    window = data.draw(windows(dilated=True, explicit=True, channels=groups * channels))
    with forced_gemm(gemm):
        for op in PLANAR:
            check(op, convolution_sample(op, dtype, window, filters, groups))


@seeded
@given(st.data(), st.integers(1, 4), FLOATS)
def test_the_gradient_of_an_image_with_few_channels(data, channels, dtype):
    window = data.draw(windows(dilated=True, explicit=True, channels=channels))
    check("Conv2DBackpropInput", convolution_sample("Conv2DBackpropInput", dtype, window, 16))


def test_that_gradient_for_more_images_than_are_done_at_once():
    reseed(0)
    window = Window((224, 224), (7, 7), (2, 2), padding="SAME", batch=10, channels=3)
    check("Conv2DBackpropInput", convolution_sample("Conv2DBackpropInput", "float32", window, 16))


@seeded
@given(st.sampled_from(["Softmax", "LogSoftmax"]), st.integers(1, 9), st.integers(1, 300), FLOATS)
def test_softmax(op, rows, quads, dtype):
    reseed(0)
    for columns in (quads, 4 * quads):
        check(op, softmax_sample(op, values((rows, columns), dtype)))


@seeded
@given(
    st.data(), st.sampled_from([4, 8]) | st.integers(1, 9), st.sampled_from([1, 1, 2, 3]), FLOATS
)
def test_depthwise_convolutions(data, channels, multiplier, dtype):
    window = data.draw(windows(dilated=True, explicit=True, channels=channels))
    # TensorFlow's depthwise ops take one stride for both axes.
    window.strides = (window.strides[0],) * 2
    for op in DEPTHWISE:
        check(op, convolution_sample(op, dtype, window, multiplier))


@seeded
@given(st.data(), st.sampled_from(["MaxPool", "AvgPool"]), st.integers(1, 9), FLOATS)
def test_pooling(data, forward, channels, dtype):
    window = data.draw(windows(dilated=False, explicit=forward == "MaxPool", channels=channels))
    for op in (forward, f"{forward}Grad"):
        check(op, pooling_sample(op, dtype, window))
