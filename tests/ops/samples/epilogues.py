"""Products and convolutions that have a bias and an activation fused into them."""

import tensorflow as tf

from tests.ops.sample import LONG, Sample, samples, values, with_specials

ACTIVATIONS = {(): tf.identity, ("Relu",): tf.nn.relu, ("Relu6",): tf.nn.relu6}


def with_epilogues(product, channels, dtype, terms, **arguments):
    for steps, activation in ACTIVATIONS.items():

        def reference(args, activation=activation, **given):
            return activation(product(**given) + args[0])

        bias = [values((channels,), dtype)]
        sample = Sample(**arguments, args=bias, fused_ops=["BiasAdd", *steps])
        yield sample.close(terms=terms + 1, roundings=2, scale=1 + terms**0.5).against(reference)


@samples("_FusedMatMul", gemm=True)
def dense(op, dtype):
    def product(a, b, **_):
        return a @ b

    for m, k, n in (
        (5, 7, 3),
        (33, 40, 68),
        (3, 0, 2),
        (0, 3, 2),
        (2, LONG[1], 4),
        (2, 3, LONG[2]),
    ):
        a, b = values((m, k), dtype), values((k, n), dtype)
        yield from with_epilogues(product, n, dtype, k, a=a, b=b)
    a = with_specials(values((9, 9), dtype))
    yield from with_epilogues(product, 9, dtype, 9, a=a, b=values((9, 9), dtype))


@samples("_FusedConv2D", gemm=True)
def convolution(op, dtype):
    def product(input, filter, strides, padding, **_):
        return tf.nn.conv2d(input, filter, strides, padding)

    for channels, inputs, outputs in ((3, 3, 8), (4, 2, 6), (4, 1, 4)):
        yield from with_epilogues(
            product,
            outputs,
            dtype,
            9 * inputs,
            input=values((2, 7, 6, channels), dtype),
            filter=values((3, 3, inputs, outputs), dtype),
            host_args=[],
            num_args=1,
            strides=[1, 2, 1, 1],
            padding="SAME",
            explicit_paddings=[],
            dilations=[1] * 4,
        )
