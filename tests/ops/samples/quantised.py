"""Bytes, int8 products, and float8."""

import itertools

import ml_dtypes
import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, samples, values
from tests.ops.samples.maps import BROADCASTS

ARITHMETIC = ("Add", "AddV2", "Sub", "Mul", "LeftShift", "RightShift", "Less", "GreaterEqual")


@samples(*ARITHMETIC, only=("int8", "uint8"))
def every_pair_of_bytes(op, dtype):
    every = np.arange(256, dtype=np.uint8).view(dtype)
    yield Sample(x=every[:, None], y=every)
    for x, y in (((3, 67), (3, 67)), *BROADCASTS[:2], BROADCASTS[5]):
        yield Sample(x=values(x, dtype), y=values(y, dtype))
    yield Sample(x=values((2, 3), dtype), y=values((2, 4), dtype)).raises()


@samples("BatchMatMulV3", only=["int8"])
def int8_product(op, dtype):
    def sample(a, b, flip_a=False, flip_b=False, low=-128, high=128):
        x, y = between(low, high, a, dtype), between(low, high, b, dtype)
        x, y = x.swapaxes(-1, -2) if flip_a else x, y.swapaxes(-1, -2) if flip_b else y
        return Sample(x=x, y=y, adj_x=flip_a, adj_y=flip_b, Tout=tf.int32)

    # In whole words and not, then on the larger tile.
    for (m, k, n), batch in (((68, 72, 132), ()), ((67, 70, 65), (2,)), ((68, 36, 72), (64,))):
        for flips in itertools.product((False, True), repeat=2):
            yield sample((*batch, m, k), (*batch, k, n), *flips)
    for m, k, n in ((1, 1, 1), (1, 1100, 6), (0, 3, 2), (3, 0, 2), (LONG[2], 2, 1)):
        yield sample((m, k), (k, n))
    for a, b in (((3,), ()), ((), (3,)), ((2, 1), (1, 3)), ((2, 3), (2, 1))):
        yield sample((*a, 5, 8), (*b, 8, 3))
        yield sample((*a, 5, 8), (*b, 8, 3), flip_a=True)
    # Sums that float32 would round.
    yield sample((2, LONG[2]), (LONG[2], 3), low=-128, high=-125)
    yield sample((2, 3), (4, 2)).raises()
    yield sample((2, 2, 3), (3, 3, 2)).raises()


@samples("_DmlRoundToFloat8")
def round_to_float8(op, dtype):
    def there_and_back(x, format):
        return tf.cast(tf.cast(x, format), x.dtype)

    # These hold every tie, and what lies just off one.
    halves = np.arange(65536, dtype=np.uint16)
    with np.errstate(all="ignore"):
        x = array(halves.view(ml_dtypes.bfloat16 if dtype == "bfloat16" else np.float16), dtype)
        if dtype == "float32":
            x = np.concatenate([x, np.nextafter(x, np.inf), array([1e-30, 3e38, -1e9], dtype)])
    for format in (tf.dtypes.experimental.float8_e4m3fn, tf.dtypes.experimental.float8_e5m2):
        yield Sample(x=x, format=format).against(there_and_back)
