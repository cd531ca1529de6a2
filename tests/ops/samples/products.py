"""Matrix products and biases."""

import itertools
import math

import tensorflow as tf

from tests.ops.sample import LONG, Sample, samples, values, with_specials

SIZES = (
    (5, 7, 3),
    (1, 1, 1),
    (64, 32, 128),
    (1, 300, 65),
    (67, 300, 1),
    (0, 3, 2),
    (3, 0, 2),
    (LONG[2], 2, 3),
    (2, LONG[1], 3),
    (3, 2, LONG[0]),
)


def product(op, a, b, flip_a=False, flip_b=False):
    terms = a.shape[-1] if a.ndim else 0
    a, b = (x.swapaxes(-1, -2) if flip else x for x, flip in ((a, flip_a), (b, flip_b)))
    if op == "MatMul":
        return Sample(a=a, b=b, transpose_a=flip_a, transpose_b=flip_b).close(terms=terms)
    result = {"Tout": tf.as_dtype(a.dtype)} if op == "BatchMatMulV3" else {}
    return Sample(x=a, y=b, adj_x=flip_a, adj_y=flip_b, **result).close(terms=terms)


@samples("MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", gemm=True)
def matrix_product(op, dtype):
    def sample(a, b, *flips):
        return product(op, values(a, dtype), values(b, dtype), *flips)

    batch = () if op == "MatMul" else (3,)
    for m, k, n in SIZES if op in ("MatMul", "BatchMatMulV2") else SIZES[:2]:
        yield sample((*batch, m, k), (*batch, k, n))
    for flips in itertools.product((False, True), repeat=2):
        yield sample((*batch, 131, 37), (*batch, 37, 133), *flips)
    square = with_specials(values((*batch, 9, 9), dtype))
    yield product(op, square, square)
    if op == "BatchMatMulV3" and dtype != "float32":
        return  # The CPU has no such kernel whose errors could be compared.
    yield sample((*batch, 2, 3), (*batch, 4, 2)).raises()
    yield sample((3,), (3, 2)).raises()
    if op == "MatMul":
        return
    yield sample((0, 2, 3), (0, 3, 2))
    yield sample((2, 2, 3), (3, 3, 2)).raises()
    if op == "BatchMatMul":
        yield sample((2, 2, 3), (1, 3, 2)).raises()
        return
    for a, b in (((3,), ()), ((), (3,)), ((2, 1), (1, 3)), ((2, 1, 3), (2, 1))):
        yield sample((*a, 5, 7), (*b, 7, 3))
    if op == "BatchMatMulV2" and dtype == "float32":
        yield sample((LONG[2], 1, 2), (LONG[2], 2, 1))


BIASED = (
    ((5, 7), "NHWC"),
    ((2, 3, 5, 3), "NHWC"),
    ((0, 3), "NHWC"),
    ((LONG[2], 2), "NHWC"),
    ((2, LONG[0]), "NHWC"),
    ((2, 3, 5, 7), "NCHW"),
    ((2, 3, 5), "NCHW"),
    ((2, 3, 2, 5, 2), "NCHW"),
)


@samples("BiasAdd", "BiasAddV1")
def bias_add(op, dtype):
    for shape, layout in BIASED:
        x, bias = values(shape, dtype), values((shape[1 if layout == "NCHW" else -1],), dtype)
        if op == "BiasAdd":
            yield Sample(value=x, bias=bias, data_format=layout).close(0)
        elif layout == "NHWC":
            yield Sample(value=x, bias=bias).close(0)
    x = with_specials(values((5, 7), dtype))
    yield Sample(value=x, bias=with_specials(values((7,), dtype))).close(0)
    yield Sample(value=x, bias=values((5,), dtype)).raises()
    yield Sample(value=x, bias=values((1, 7), dtype)).raises()
    yield Sample(value=x[0], bias=x[0]).raises()


@samples("BiasAddGrad")
def bias_gradient(op, dtype):
    for shape, layout in BIASED:
        terms = math.prod(shape) // shape[1 if layout == "NCHW" else -1]
        yield Sample(out_backprop=values(shape, dtype), data_format=layout).close(terms=terms)
    yield Sample(out_backprop=with_specials(values((5, 7), dtype))).close(terms=5)
    yield Sample(out_backprop=values((7,), dtype)).raises()
