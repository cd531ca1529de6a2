"""Samples that any elementwise op can have. A `Map` row gets them unless it has its own.

To change their tolerance or domain, register a function that calls `map_samples` with options.
"""

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from tests.ops.sample import LONG, Sample, array, values
from tools.op_table import MAPS

FLOAT_EDGES = (
    *(0.0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2, -2, 2.5, -2.5, 3, -3, 6, 7),
    *(1e-3, -1e-3, 20, -20, 80, -80, 200, -200, 1e4, -1e4, np.inf, -np.inf, np.nan),
)
BROADCASTS = (
    ((5, 7), ()),
    ((), (3, 3)),
    ((3, 1), (1, 5)),
    ((2, 3, 5), (5,)),
    ((2, 1, 3, 1, 2), (3, 1, 5, 1)),
    ((0, 3), (1, 3)),
    ((LONG[0], 1), (1, 2)),
)


def edges(dtype):
    """The values at which formulas and drivers tend to go wrong."""
    kind = tf.as_dtype(dtype)
    if kind.is_bool:
        return np.array([False, True])
    if kind.is_integer:
        sizes = (0, 1, 2, 3, 7, 2**31 - 1, 2**31, 2**32, 2**32 + 1, 2**53 + 1, kind.max)
        signed = sorted({sign * size for size in sizes for sign in (1, -1)})
        return np.array([value for value in signed if kind.min <= value <= kind.max], dtype)
    return array(FLOAT_EDGES, dtype)


def map_samples(op, dtype, *, ulps=4, terms=0, domain=None, broadcasts=None):
    """`domain(*inputs)` returns the inputs, moved to where the op is defined."""
    names = [argument.name for argument in op_def_registry.get(op).input_arg]
    dtype = dtype or "bool"
    if broadcasts is None:
        broadcasts = op not in MAPS or MAPS[op].broadcasts

    def sample(*inputs, **attributes):
        inputs = domain(*inputs) if domain else inputs
        arguments = dict(zip(names, inputs, strict=True))
        return Sample(**arguments, **attributes).close(ulps, terms=terms)

    for shape in ((3, 67), (), (1,), (0, 3), (LONG[2],)):
        yield sample(*(values(shape, dtype) for _ in names))
    yield sample(*np.meshgrid(*[edges(dtype)] * len(names), indexing="ij"))
    for name in MAPS[op].scalars if op in MAPS else ():
        for value in (-0.75, 1.5):
            yield sample(*(values((33,), dtype) for _ in names), **{name: value})

    if len(names) == 1:
        if tf.as_dtype(dtype).is_floating:
            limit = {"float32": 1e30, "float64": 1e150}.get(dtype, 6e4)
            sizes = np.geomspace(1 / limit, limit, 500)
            yield sample(array([sizes, -sizes], dtype))
            yield sample(array(np.linspace(-12, 12, 769), dtype))
        return
    yield sample(*[values((35,), dtype)] * len(names))
    for shapes in BROADCASTS if broadcasts else ():
        yield sample(*(values(shapes[index % 2], dtype) for index in range(len(names))))
    yield sample(*(values((2, 3 + index), dtype) for index in range(len(names)))).raises()
