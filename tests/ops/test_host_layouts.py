"""The host fallback takes the layouts, dilations and groups that the GPU's kernels take."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.ops.sample import reseed, values
from tests.overrides import override

pytestmark = pytest.mark.usefixtures("gpu")


def with_gradients(function, arrays, dtype):
    with tf.device("/GPU:0"), tf.GradientTape() as tape:
        inputs = [tf.constant(each, dtype) for each in arrays]
        tape.watch(inputs)
        result = function(*inputs)
        loss = tf.reduce_sum(result**2)
    return [each.numpy() for each in (result, *tape.gradient(loss, inputs))]


def assert_as_in_float32(op, function, *shapes):
    """In float32 the shaders run it, which the op table compares with the CPU."""
    reseed(0)
    arrays = [values(shape, "float32") for shape in shapes]
    with counting() as work, override("features", "no_float64"):
        results = with_gradients(function, arrays, "float64")
    assert op in work.fallbacks
    for got, want in zip(results, with_gradients(function, arrays, "float32"), strict=True):
        np.testing.assert_allclose(got, want, atol=1e-5 * np.abs(want).max())


def layout(rank, channels_first):
    """Its name, and a function that puts a list in its order."""
    name = "DHW"[5 - rank :]

    def order(batch, spatial, channels):
        return [batch, channels, *spatial] if channels_first else [batch, *spatial, channels]

    return f"NC{name}" if channels_first else f"N{name}C", order


@pytest.mark.parametrize(
    ("op", "channels_first", "dilated", "groups"),
    [
        case
        for case in itertools.product(
            ["Conv2D", "Conv3D", "DepthwiseConv2dNative"], [False, True], [False, True], [1, 2]
        )
        if case[0].startswith("Conv") or case[3] == 1
    ],
)
def test_convolution(op, channels_first, dilated, groups):
    axes = 3 if op == "Conv3D" else 2
    name, order = layout(axes + 2, channels_first)
    options = {
        "strides": order(1, [1 if dilated else 2] * axes, 1),
        "dilations": order(1, [2, 3, 1][:axes] if dilated else [1] * axes, 1),
        "padding": "SAME",
        "data_format": name,
    }
    if op == "Conv2D":
        amounts = order([0, 0], [[1, 2], [3, 0]], [0, 0])
        options.update(padding="EXPLICIT", explicit_paddings=np.ravel(amounts).tolist())
    assert_as_in_float32(
        op,
        lambda x, w: getattr(tf.raw_ops, op)(input=x, filter=w, **options),
        order(2, [7, 8, 5][:axes], 4),
        [*[3, 2, 2][:axes], 4 // groups, 6],
    )


@pytest.mark.parametrize("op", ["MaxPool", "MaxPoolV2", "AvgPool"])
def test_pooling(op):
    name, order = layout(4, True)
    window = order(1, [3, 2], 1), order(1, [2, 1], 1)

    def pool(x):
        image = {"value" if op == "AvgPool" else "input": x}
        return getattr(tf.raw_ops, op)(
            **image, ksize=window[0], strides=window[1], padding="SAME", data_format=name
        )

    assert_as_in_float32(op, pool, order(2, [7, 8], 3))


def test_bias():
    assert_as_in_float32("BiasAdd", lambda x, b: tf.nn.bias_add(x, b, "NCHW"), [2, 3, 4, 5], [3])


def test_an_op_that_only_old_graphs_may_have():
    with tf.Graph().as_default() as graph:
        tf.compat.v1.placeholder(tf.float64, name="x")
    old = graph.as_graph_def()
    old.versions.producer = 12
    node = old.node.add(name="y", op="BatchMatrixDeterminant", input=["x"], device="/GPU:0")
    node.attr["T"].type = tf.float64.as_datatype_enum
    with tf.Graph().as_default(), tf.compat.v1.Session() as session, counting() as work:
        tf.import_graph_def(old, name="")
        np.testing.assert_allclose(session.run("y:0", {"x:0": [[[2, 0], [5, 4]]]}), [8], 1e-14)
    assert work.fallbacks == {"BatchMatrixDeterminant": 1}
