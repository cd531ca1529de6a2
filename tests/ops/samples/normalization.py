"""Batch normalization and local response normalization."""

import math

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, samples, values

BATCHES = (
    ((3, 5, 7, 4), "NHWC"),
    ((3, 8, 5, 7), "NCHW"),
    ((2, 9, 4, 7), "NHWC"),
    ((1, 1, 1, 3), "NHWC"),
    ((1, 1, 3, LONG[0]), "NHWC"),
    ((LONG[2], 2, 1, 1), "NCHW"),
)
VOLUMES = (((2, 3, 4, 5, 3), "NDHWC"), ((2, 3, 4, 5, 3), "NCDHW"))


def per_channel(shape, layout):
    """A scale, an offset, a mean and a variance."""
    size = shape[layout.index("C")]
    return *(values((size,), "float32") for _ in range(3)), between(0.5, 2, (size,), "float32")


def normalized(side_input=(), activation_mode="Identity", **arguments):
    """The CPU leaves the saved statistics unwritten unless it measures them."""
    y, *statistics = tf.raw_ops.FusedBatchNormV3(**arguments)
    if not arguments["is_training"]:
        statistics[2:4] = arguments["mean"], arguments["variance"]
    elif 0 in y.shape:
        statistics[2:4] = statistics[:2]
    y = sum(side_input, y)
    return [tf.nn.relu(y) if activation_mode == "Relu" else y, *statistics]


def norm_sample(op, dtype, shape, layout, is_training, **changes):
    names = ("scale", "offset", "mean", "variance")
    arguments = dict(zip(names, per_channel(shape, layout), strict=True))
    arguments.update(x=values(shape, dtype), data_format=layout, is_training=is_training)
    if op == "_FusedBatchNormEx":
        arguments["side_input"] = []
    sample = Sample(**{**arguments, "epsilon": 0.1, **changes})
    # The CPU adds n squares one by one, which leaves its variance about sqrt(n) epsilons out.
    terms = 16 + math.sqrt(math.prod(shape) / shape[layout.index("C")])
    sample.close(16, terms=terms, roundings=1 + len(changes.get("side_input", ())))
    count = 5 if op in ("FusedBatchNorm", "FusedBatchNormV2") else 6
    return sample.against(lambda **given: normalized(**given)[:count])


@samples("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3", "_FusedBatchNormEx")
def batch_norm(op, dtype):
    first = BATCHES[0]
    for shape, layout in BATCHES + VOLUMES if op.endswith("V3") else BATCHES[:2]:
        for is_training in (True, False):
            yield norm_sample(op, dtype, shape, layout, is_training)
    yield norm_sample(op, dtype, *first, True, exponential_avg_factor=0.1)
    if op == "_FusedBatchNormEx":
        side = [values(first[0], dtype)]
        yield norm_sample(op, dtype, *first, True, activation_mode="Relu", side_input=side)
        return
    nothing = array([], "float32")
    yield norm_sample(op, dtype, *first, True, mean=nothing, variance=nothing)
    yield norm_sample(op, dtype, (0, 2, 2, 3), "NHWC", True)
    # Far from zero, where E[x^2] - E[x]^2 would lose every digit.
    far = norm_sample(op, dtype, *first, True, x=values(first[0], dtype) + array(1000, dtype))
    yield far.close(16, terms=16, scale=1000)
    yield norm_sample(op, dtype, *first, False, mean=nothing).raises()
    yield norm_sample(op, dtype, *first, True, scale=values((5,), "float32")).raises()
    yield norm_sample(op, dtype, *first, True, x=values((3, 6), dtype)).raises()


def gradient_sample(op, dtype, shape, layout, is_training, **changes):
    scale, _, mean, variance = per_channel(shape, layout)
    arguments = {
        "y_backprop": values(shape, dtype),
        "x": values(shape, dtype),
        "scale": scale,
        "reserve_space_1": mean,
        "reserve_space_2": variance,
        **({"reserve_space_3": np.float32(0)} if op.endswith("V3") else {}),
    }
    attributes = {"data_format": layout, "is_training": is_training, "epsilon": 0.1}

    def channels_last(x, y_backprop, **rest):
        """The CPU's kernel for frozen statistics takes only this layout."""
        x, y_backprop = (np.moveaxis(image, 1, -1) for image in (x, y_backprop))
        rest["data_format"] = layout.replace("C", "") + "C"
        dx, *others = getattr(tf.raw_ops, op)(x=x, y_backprop=y_backprop, **rest)
        return [np.moveaxis(dx, -1, 1), *others]

    sample = Sample(**{**arguments, **attributes, **changes})
    sample.close(8, terms=math.prod(shape) // max(scale.size, 1) + 8, scale=4)
    return sample.against(channels_last) if layout[1] == "C" and not is_training else sample


@samples("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3")
def batch_norm_gradient(op, dtype):
    for shape, layout in BATCHES + VOLUMES if op.endswith("V3") else BATCHES[:2]:
        for is_training in (True, False):
            yield gradient_sample(op, dtype, shape, layout, is_training)
    yield gradient_sample(op, dtype, (0, 2, 2, 3), "NHWC", True)
    yield gradient_sample(op, dtype, *BATCHES[0], True, x=values((3, 5, 7, 5), dtype)).raises()
    yield gradient_sample(op, dtype, *BATCHES[0], True, scale=values((5,), "float32")).raises()


@samples("BatchNormWithGlobalNormalization", "BatchNormWithGlobalNormalizationGrad")
def global_batch_norm(op, dtype):
    for shape, scaled in (((3, 5, 7, 6), True), ((2, 3, 1, 8), False), ((1, 1, 2, LONG[1]), True)):
        gamma, beta, m, v = per_channel(shape, "NHWC")
        last = {"backprop": values(shape, dtype)} if op.endswith("Grad") else {"beta": beta}
        attributes = {"variance_epsilon": 0.1, "scale_after_normalization": scaled}
        sample = Sample(t=values(shape, dtype), m=m, v=v, gamma=gamma, **last, **attributes)
        yield sample.close(8, terms=math.prod(shape[:3]) + 2, scale=4)


@samples("LRN", "LRNGrad")
def local_response(op, dtype):
    def sample(shape, **attributes):
        x, dy, y = (values(shape, dtype) for _ in range(3))
        if op == "LRN":
            # The CPU keeps a running sum of squares, or takes a product with a band matrix.
            return Sample(input=x, **attributes).close(8, terms=16)
        return Sample(input_grads=dy, input_image=x, output_image=y, **attributes).close(
            8, terms=16
        )

    yield sample((2, 3, 5, 19), depth_radius=2, bias=2.0, alpha=0.1, beta=0.75)
    yield sample((2, 3, 1, 3))
    yield sample((1, 2, 2, 8), depth_radius=0, beta=1.0)
    yield sample((1, 1, 2, 300), depth_radius=140, alpha=0.01)
    yield sample((0, 2, 2, 3))
    yield sample((1, LONG[2], 1, 2), depth_radius=1)
    yield sample((3, 5)).raises()
