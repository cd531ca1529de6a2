"""The elementwise ops that need more than `map_samples` gives by itself."""

import math

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, samples, values, with_specials
from tests.ops.samples.maps import BROADCASTS, edges, map_samples
from tests.overrides import has_float64
from tools.op_table import OPS


@samples("FloorDiv", "FloorMod", "TruncateDiv", "TruncateMod", "Mod")
def whole_division(op, dtype):
    if tf.as_dtype(dtype).is_floating:
        for sample in map_samples(op, dtype):
            sample.widened &= op.endswith("Mod")  # In 16 bits, the quotient is rounded first.
            yield sample
        return
    yield from map_samples(op, dtype, domain=lambda x, y: (x, np.where(y == 0, 5, y)))
    yield Sample(x=array([1, 2, 3], dtype), y=array([1, 0, 2], dtype)).raises()


@samples("Elu", "Selu", "EluGrad", "SeluGrad", "TanhGrad")
def cancelling(op, dtype):
    # These subtract numbers near 1, so that their error is absolute.
    yield from map_samples(op, dtype, terms=2)


@samples("Equal", "NotEqual")
def equality(op, dtype):
    yield from map_samples(op, dtype)
    x, y = values((2, 3), dtype), values((4,), dtype)
    yield Sample(x=x, y=y, incompatible_shape_error=False)


@samples("AddN")
def add_n(op, dtype):
    for count, shape in ((3, (5, 7)), (1, (3,)), (2, ()), (11, (33,)), (2, (0, 2)), (3, LONG[2:])):
        inputs = [values(shape, dtype) for _ in range(count)]
        yield Sample(inputs=inputs).close(terms=count, roundings=max(1, count - 1))
    x = with_specials(values((9,), dtype))
    yield Sample(inputs=[x, x, x]).close(roundings=2)
    yield Sample(inputs=[values((2, 3), dtype), values((3, 2), dtype)]).raises()


@samples("ClipByValue")
def clip(op, dtype):
    def sample(t, low, high):
        low, high = between(-9, 0, low, dtype), between(1, 2, high, dtype)
        return Sample(t=t, clip_value_min=low, clip_value_max=high)

    for shape in ((5, 7), (), (0,), LONG[1:2]):
        yield sample(values(shape, dtype), (), ())
    for low, high in (((9,), ()), ((), (9,)), ((9,), (9,))):
        yield sample(with_specials(values((9,), dtype)), low, high)
    x = values((9,), dtype)
    yield Sample(t=x, clip_value_min=array(1, dtype), clip_value_max=array(-1, dtype))
    yield sample(x, (4,), ()).raises()


@samples("Select", "SelectV2")
def select(op, dtype):
    def sample(condition, t, e):
        x, y = values(t, dtype), values(e, dtype)
        branches = {"x": x, "y": y} if op == "Select" else {"t": x, "e": y}
        return Sample(condition=values(condition, "bool"), **branches)

    for shape in ((5, 7), (), (0, 3), LONG[2:]):
        yield sample(shape, shape, shape)
    yield sample((), (3, 3), (3, 3))
    if op == "Select":
        yield sample((5,), (5, 3, 2), (5, 3, 2))
        yield sample((3,), (5, 3), (5, 3)).raises()
    else:
        for first, second in BROADCASTS:
            yield sample(first, second, first)
        yield sample((2, 1, 1), (3, 1), (5,))
    yield sample((2, 3), (2, 3), (2, 4)).raises()


@samples("Cast")
def cast(op, dtype):
    source = tf.as_dtype(dtype)
    rows = [row for row in OPS if row.name == op and dtype in row.types]
    for target in (tf.as_dtype(name) for row in rows for name in row.also["DstT"]):
        if source.is_floating and target.is_integer:
            # C++ leaves the result undefined for a float that the integer cannot hold.
            high = min(target.max, float(source.max)) * 0.99
            low = 0 if target.is_unsigned else -high
            x = between(low, high, (201,), dtype)
            x[:100] = between(max(low, -9), 9, (100,), dtype)
        else:
            x = np.concatenate([values((201,), dtype), edges(dtype)])
        yield Sample(x=x, DstT=target)
        yield Sample(x=x[:0], DstT=target)
    target = tf.float16 if dtype == "float32" else tf.float32
    yield Sample(x=values(LONG[2:], dtype), DstT=target)
    if dtype == "float32":
        ties = [1 + 2**-11, 1 + 3 * 2**-11, 1 + 2**-8, 1 + 3 * 2**-8, 2**-25, 3 * 2**-25]
        x = array([*ties, 65504, 65519.9, 65520, 1e-6, 6e-5, 3.4e38], dtype)
        for target in (tf.float16, tf.bfloat16):
            yield Sample(x=np.stack([x, -x]), DstT=target)


@samples("Erf", "Erfc")
def error_function(op, dtype):
    # Below 1 the CPU's erfc subtracts from 1, and is several ulps off. Its float64 erf(inf) is NaN.
    def by_the_c_library(x):
        function = np.vectorize(getattr(math, op.lower()), otypes=[np.float64])
        return array(function(x.numpy()), x.dtype)

    differs_from_the_cpu = has_float64() if dtype == "float64" else op == "Erfc"
    for sample in map_samples(op, dtype):
        yield sample.against(by_the_c_library) if differs_from_the_cpu else sample
