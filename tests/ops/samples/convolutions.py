"""Convolutions in two and three dimensions, grouped and depthwise, with both gradients."""

import math
from dataclasses import replace

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, samples, values, with_specials
from tests.ops.windows import Window
from tools.dtypes import DTYPES

# Each is the forward op, its input gradient and its filter gradient.
PLANAR = ("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter")
VOLUME = ("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2")
OLD_VOLUME = ("Conv3DBackpropInput", "Conv3DBackpropFilter")
DEPTHWISE = tuple(
    f"DepthwiseConv2dNative{part}" for part in ("", "BackpropInput", "BackpropFilter")
)


def operands(op, x, weights, dy):
    if op in OLD_VOLUME:
        return {"input": x, "filter": weights, "out_backprop": dy}
    if "BackpropInput" in op:
        return {"input_sizes": list(x.shape), "filter": weights, "out_backprop": dy}
    if "BackpropFilter" in op:
        return {"input": x, "filter_sizes": list(weights.shape), "out_backprop": dy}
    return {"input": x, "filter": weights}


def by_plain_convolution(op, window, groups, x, weights, dy):
    """The result of the CPU's channels-last kernel, with zeros for dilation and between groups."""
    wide = DTYPES[x.dtype.name].accumulator
    x, dy = (window.to_channels_last(image).astype(wide) for image in (x, dy))
    inputs, outputs = window.channels // groups, dy.shape[-1] // groups
    taps = tuple(slice(None, None, step) for step in window.dilations)
    blocks = [
        (*taps, slice(g * inputs, (g + 1) * inputs), slice(g * outputs, (g + 1) * outputs))
        for g in range(groups)
    ]
    dense = np.zeros((*window.extent, window.channels, dy.shape[-1]), wide)
    parts = np.split(weights.reshape(*window.size, inputs, dy.shape[-1]), groups, axis=-1)
    for block, part in zip(blocks, parts, strict=True):
        dense[block] = part

    role = 1 if "BackpropInput" in op else 2 if "BackpropFilter" in op else 0
    plain = (PLANAR if window.rank == 2 else VOLUME)[role]
    attributes = replace(window, channels_first=False).attributes()
    result = getattr(tf.raw_ops, plain)(**operands(plain, x, dense, dy), **attributes).numpy()
    if role == 2:
        return np.concatenate([result[block] for block in blocks], -1).reshape(weights.shape)
    return window.from_channels_last(result)


def convolution_sample(op, dtype, window, filters=5, groups=1, change=lambda x: x):
    """`filters` is the number of output channels of each group."""
    if op in DEPTHWISE:
        groups, filter_shape = window.channels, (*window.size, window.channels, filters)
    else:
        filter_shape = (*window.size, window.channels // groups, filters * groups)
    x, weights = change(values(window.input_shape, dtype)), values(filter_shape, dtype)
    dy = change(values(window.output_shape(filters * groups), dtype))
    attributes = {**window.attributes(), "dilations": window.arrange(1, window.dilations, 1)}
    if op in OLD_VOLUME:
        del attributes["data_format"]

    if "BackpropFilter" in op:
        terms = window.batch * math.prod(window.output)
    else:
        depth = filters if "BackpropInput" in op else window.channels // groups
        terms = math.prod(window.size) * depth
    sample = Sample(**operands(op, x, weights, dy), **attributes).close(terms=terms)
    grouped = groups > 1 and op not in DEPTHWISE
    # For an empty batch, the CPU's depthwise kernel leaves the filter gradient uninitialised.
    if grouped or not window.batch or window.channels_first or max(window.dilations) > 1:
        sample.against(lambda **_: by_plain_convolution(op, window, groups, x, weights, dy))
    return sample


def invalid_samples(op, dtype, window):
    def changed(**arguments):
        sample = convolution_sample(op, dtype, window)
        sample.arguments.update(arguments)
        return sample.raises()

    yield changed(strides=[2] + [1] * (window.rank + 1))
    if "Backprop" in op:
        yield changed(out_backprop=values([2] + [1] * window.rank + [5], dtype))
        yield changed(out_backprop=values((2, 5), dtype))
    else:
        yield changed(filter=values((*window.size, 2, 4), dtype))
        yield changed(input=values((2, 5), dtype))


def planar_windows():
    yield Window((7, 9), (3, 3))
    yield Window((7, 9), (3, 2), (2, 2), "VALID")
    yield Window((8, 6), (3, 3), (2, 2), channels=8)
    yield Window((5, 5), (1, 1), channels=17)
    yield Window((7, 8), (1, 2), (3, 3))
    yield Window((2, 3), (5, 5))
    yield Window((5, 6), (3, 3), padding=((2, 0), (1, 2)))
    yield Window((9, 8), (3, 2), dilations=(2, 3))
    yield Window((7, 9), (3, 2), (2, 2), channels_first=True)
    yield Window((5, 5), (3, 3), batch=0)


@samples(*PLANAR, gemm=True)
def planar(op, dtype):
    for window in planar_windows():
        yield convolution_sample(op, dtype, window)
    yield convolution_sample(op, dtype, Window((13, 11), (3, 3), channels=32), filters=68)
    yield convolution_sample(op, dtype, Window((9, 8), (2, 3), (2, 1), "VALID", (2, 2)))
    yield convolution_sample(op, dtype, Window((7, 5), (3, 3), channels=6), 2, groups=3)
    yield convolution_sample(op, dtype, Window((7, 5), (3, 3), channels_first=True), 1, groups=3)
    yield convolution_sample(op, dtype, Window((1, LONG[2]), (1, 2), batch=1, channels=1), 1)
    yield convolution_sample(op, dtype, Window((1, 1), (1, 1), batch=LONG[1], channels=1), 2)
    unpadded = Window((7, 9), (2, 2), padding="VALID")
    yield convolution_sample(op, dtype, unpadded, change=with_specials)
    yield from invalid_samples(op, dtype, unpadded)


@samples(*DEPTHWISE)
def depthwise(op, dtype):
    for index, window in enumerate(planar_windows()):
        yield convolution_sample(op, dtype, window, filters=1 + index % 3)
    yield convolution_sample(op, dtype, Window((1, LONG[2]), (1, 2), batch=1, channels=1), 1)
    yield convolution_sample(op, dtype, Window((2, 1), (2, 1), batch=1, channels=LONG[0]), 1)
    unpadded = Window((7, 9), (2, 2), padding="VALID")
    yield convolution_sample(op, dtype, unpadded, 1, change=with_specials)
    yield from invalid_samples(op, dtype, unpadded)


@samples(*VOLUME, *OLD_VOLUME, gemm=True)
def volume(op, dtype):
    first = Window((4, 5, 6), (2, 3, 3))
    yield convolution_sample(op, dtype, first)
    yield convolution_sample(op, dtype, Window((5, 7, 6), (3, 2, 1), (2, 3, 2), "VALID"))
    yield convolution_sample(op, dtype, Window((5, 6, 4), (2, 2, 3), dilations=(2, 3, 1)))
    yield convolution_sample(op, dtype, replace(first, batch=0))
    if op in VOLUME:
        yield convolution_sample(op, dtype, replace(first, strides=(2, 1, 2), channels_first=True))
        yield convolution_sample(op, dtype, replace(first, channels=4), 3, groups=2)
        long = Window((LONG[0], 1, 1), (2, 1, 1), batch=1, channels=1)
        yield convolution_sample(op, dtype, long, 1)
        yield from invalid_samples(op, dtype, first)


@samples("Conv")
def any_rank(op, dtype):
    def sample(window, batch=(2,), groups=1):
        result = convolution_sample(
            "Conv2D", dtype, replace(window, batch=math.prod(batch)), 2, groups
        )
        given = result.arguments
        given["input"] = given["input"].reshape(*batch, *given["input"].shape[1:])
        given["data_format"] = "CHANNELS_FIRST" if window.channels_first else "CHANNELS_LAST"
        given.update(batch_dims=len(batch), groups=groups)
        if max(window.dilations) == 1:
            del given["dilations"]
        return result

    yield sample(Window((7, 9), (3, 2), (2, 1)))
    yield sample(Window((4, 5, 6), (2, 3, 3), padding="VALID"), (2, 3))
    yield sample(Window((5, 6), (3, 3), padding=((2, 0), (1, 2))), ())
    yield sample(Window((9, 8), (3, 2), dilations=(2, 3), channels_first=True))
    yield sample(Window((5, 5), (3, 3), channels=4), groups=2)
    yield sample(Window((1, LONG[2]), (1, 2), channels=1))
    yield sample(Window((5,), (3,))).raises()
