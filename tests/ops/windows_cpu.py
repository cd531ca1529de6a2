"""Ways round the CPU kernels that TensorFlow's Windows build gets wrong.

Its vectorised int64 comparison takes the low 32 bits as signed, so that the maximum of 2234599808
and 37554 comes out as 37554. NumPy stands in for the plain ops. Scatters and segment reductions,
whose shaders compare with the same function, get values in which that bit is clear.

Its float64 sine, cosine and tangent take pi to 53 bits, and so lose digits near its multiples.
"""

import re
import sys

import numpy as np

from tests.ops.sample import Variable
from tests.overrides import has_float64

INDEXED = re.compile(r"(Scatter|Segment).*(Max|Min)$")
DATA_ARGUMENTS = ("resource", "ref", "tensor", "updates", "data")


def _reduction(function):
    def reduce(input, axis, keep_dims=False):
        limits = np.iinfo(np.int64)
        axes = tuple({int(each) % input.shape.rank for each in np.ravel(axis)})
        initial = limits.min if function is np.max else limits.max
        return function(input.numpy(), axes, keepdims=keep_dims, initial=initial)

    return reduce


INT64 = {
    "Maximum": lambda x, y: np.maximum(x.numpy(), y.numpy()),
    "Minimum": lambda x, y: np.minimum(x.numpy(), y.numpy()),
    "Sign": lambda x: np.sign(x.numpy()),
    "ClipByValue": lambda t, clip_value_min, clip_value_max: np.maximum(
        np.minimum(t.numpy(), clip_value_max.numpy()), clip_value_min.numpy()
    ),
    "Max": _reduction(np.max),
    "Min": _reduction(np.min),
}


def _by_numpy(function):
    return np.errstate(invalid="ignore")(lambda x: function(x.numpy()))


FLOAT64 = {op: _by_numpy(getattr(np, op.lower())) for op in ("Sin", "Cos", "Tan")}


def stand_in_for(op, sample):
    if sys.platform != "win32":
        return None
    dtype = getattr(next(iter(sample.arguments.values()), None), "dtype", None)
    if dtype == np.float64 and has_float64():
        return FLOAT64.get(op)
    return INT64.get(op) if dtype == np.int64 else None


def make_comparable(op, sample):
    if sys.platform != "win32" or not INDEXED.search(op):
        return
    for name in sample.arguments.keys() & DATA_ARGUMENTS:
        argument = sample.arguments[name]
        data = argument.value if isinstance(argument, Variable) else argument
        if getattr(data, "dtype", None) == np.int64:
            data = np.asarray(data & ~np.int64(1 << 31))
            sample.arguments[name] = Variable(data) if isinstance(argument, Variable) else data
