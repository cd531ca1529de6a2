"""Complex numbers and Fourier transforms."""

import itertools
import math

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from tests.ops.sample import LONG, Sample, array, samples, values
from tests.ops.samples.maps import BROADCASTS, map_samples
from tests.ops.samples.products import product

AXIS_POINTS = (0, 1, -1, 2.5, -3, 1e-3, -40)
# Where a part is infinite, the CPU's vector and scalar code give different answers.
FINITE = np.array([complex(x, y) for x in AXIS_POINTS for y in AXIS_POINTS], np.complex64)
EXACT = ("Add", "AddV2", "Sub", "Neg", "Conj", "Real", "Imag", "Equal", "NotEqual")
DIVIDING = ("Div", "RealDiv", "Reciprocal", "Inv", "SqrtGrad")
NOT_BROADCASTING = ("SqrtGrad", "ReciprocalGrad", "InvGrad")


def double_logarithm(x):
    return tf.cast(tf.math.log(tf.cast(x, tf.complex128)), x.dtype)


def complex_map(op, dtype):
    names = [argument.name for argument in op_def_registry.get(op).input_arg]

    def sample(*inputs):
        made = Sample(**dict(zip(names, inputs, strict=True)))
        if op in EXACT:
            return made
        # An error of the logarithm is absolute, and a power multiplies it by the exponent.
        return made.close(32 if op == "Pow" else 4, terms=op == "Log")

    for shape in ((3, 67), (), (0, 3), LONG[2:]):
        yield sample(*(values(shape, dtype) for _ in names))
    points = FINITE[FINITE != 0] if op in (*DIVIDING, "Log") else FINITE
    if op == "Pow":
        yield sample(*np.meshgrid(points, array([1, 2, 0.5, 3], dtype)))
    else:
        yield sample(*np.meshgrid(*[points] * len(names)))
    if op in ("ComplexAbs", "Angle", "Sign", "Log", "Sqrt"):
        # Their squares are out of range, which the CPU's complex64 logarithm does not survive.
        extreme = sample(array(np.outer([1e-25, 1e25], FINITE[1:]), dtype))
        yield extreme.against(double_logarithm) if op == "Log" else extreme
    if op in ("ComplexAbs", "Angle", "Real", "Imag", "Conj"):
        specials = (0.0, -0.0, 1, np.inf, -np.inf, np.nan)
        yield sample(array([complex(x, y) for x in specials for y in specials], dtype))
    if len(names) == 2:
        for shapes in () if op in NOT_BROADCASTING else BROADCASTS[:5]:
            yield sample(*(values(shape, dtype) for shape in shapes))
        yield sample(values((2, 3), dtype), values((2, 4), dtype)).raises()


samples("Real", "Imag", "ComplexAbs", "Angle", "Conj")(complex_map)
samples(
    *("Add", "AddV2", "Sub", "Neg", "Mul", "MulNoNan", "DivNoNan", "Square", "SquaredDifference"),
    *("Sign", "Sqrt", "Exp", "Log", "Pow", "ReciprocalGrad", "InvGrad", "Equal", "NotEqual"),
    *DIVIDING,
    only=["complex64"],
)(complex_map)


@samples("Complex")
def from_parts(op, dtype):
    for sample in map_samples(op, dtype):
        yield sample.raises() if sample.invalid else Sample(**sample.arguments)


@samples("Cast", only=["complex64"])
def cast_from_complex(op, dtype):
    for target in (tf.float32, tf.float16, tf.bfloat16, tf.int64, tf.int32):
        yield Sample(x=9 * values((3, 67), dtype), DstT=target)
    yield Sample(x=values((0,), dtype), DstT=tf.float32)


@samples("MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", only=["complex64"])
def complex_product(op, dtype):
    def sample(a, b, *flips):
        # A term is four real ones, each of which is rounded.
        return product(op, values(a, dtype), values(b, dtype), *flips).close(terms=4 * a[-1])

    batch = () if op == "MatMul" else (3,)
    for flips in itertools.product((False, True), repeat=2):
        yield sample((*batch, 35, 37), (*batch, 37, 33), *flips)
    for m, k, n in ((1, 1, 1), (67, 300, 1), (0, 3, 2), (3, 0, 2)):
        yield sample((*batch, m, k), (*batch, k, n))
    yield sample((*batch, 2, 3), (*batch, 4, 2)).raises()
    if op == "BatchMatMulV2":
        for a, b in (((3,), ()), ((), (3,)), ((2, 1), (1, 3))):
            yield sample((*a, 5, 7), (*b, 7, 3), False, True)


# One group's lengths, those of two and three passes, and those with no butterfly, short and long.
LENGTHS = (400, 1, 2, 3, 7, 210, 1458, 2048, 11, 1021, 2100, 1031, 65536, 65537, 2**19)
SHAPES = {
    1: [(3, length) if length < 3000 else (length,) for length in LENGTHS],
    2: [(3, 12, 10), (1, 1), (2, 13, 17), (1050, 6), (4, 2304), (523, 3)],
    3: [(2, 4, 6, 9), (11, 1, 5), (16, 16, 16)],
}


def transform(op, shape, lengths):
    real_input, inverse = op.startswith("RFFT"), op.startswith("I")
    arguments = {"input": values(shape, "float32" if real_input else "complex64")}
    if "RFFT" in op:
        arguments["fft_length"] = array(lengths, "int32")
    # Each of the log n stages rounds sums that have grown to the size of a result.
    count = max(abs(math.prod(lengths)), 1)
    scale = count ** (-0.5 if inverse else 0.5)
    return Sample(**arguments).close(terms=2 + math.log2(count) / 2, scale=scale)


@samples(*(kind + axes for kind in ("FFT", "IFFT", "RFFT", "IRFFT") for axes in ("", "2D", "3D")))
def fourier(op, dtype):
    axes = int(op[-2]) if op.endswith("D") else 1

    def stored(shape):
        return (*shape[:-1], shape[-1] // 2 + 1) if op.startswith("IRFFT") else shape

    for shape in SHAPES[axes]:
        yield transform(op, stored(shape), shape[-axes:])
    small = (6,) * axes
    yield transform(op, (0, *stored(small)), small)
    yield transform(op, small[1:], small).raises()
    if axes == 1:
        yield transform(op, stored((LONG[2], 2)), (2,))
    if "RFFT" in op:
        for lengths in ((5, 4, 6), (3, 7, 11)):
            yield transform(op, (2, *(12,) * axes), lengths[-axes:])
        for lengths in ((*small, 6), (*small[1:], 20), (*small[1:], -1)):
            yield transform(op, (2, *small), lengths).raises()
