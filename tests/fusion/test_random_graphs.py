"""Random graphs give the same numbers, fused or not."""

import random

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from tests.fusion.comparing import compare, ops_after_fusion
from tests.ops.sample import reseed, values, with_specials
from tests.sweeps import first_of
from tools.op_table import MAPS
from tools.op_table.rows import FLOATS

pytestmark = pytest.mark.usefixtures("gpu")

LOGICAL = [name for name in MAPS if name.startswith("Logical")]
COMMON = ["AddV2", "Sub", "Mul"]
ARITHMETIC = [
    "Equal",
    "NotEqual",
    *(name for name, row in MAPS.items() if set(FLOATS) <= set(row.types)),
]
# The shapes of each family broadcast together.
FAMILIES = [
    [(), (8,), (3, 8), (3, 1), (2, 3, 8)],
    [(), (1,), (1031,)],
    [(5, 7), (7,), (5, 1), (1, 1)],
    [(2, 1, 3, 1, 2, 1), (3, 1, 2, 1, 4), (4,)],
    [(0, 4), (4,), ()],
    # Large enough for a software adapter's threads to take several turns, the last of them ragged.
    [(), (1,), (70_001,)],
    [(12,), (3001, 1), (3001, 12)],
    [(5, 1, 3), (701, 1), (5, 701, 3)],
]


def apply(name, *arguments):
    names = [argument.name for argument in op_def_registry.get(name).input_arg]
    return getattr(tf.raw_ops, name)(**dict(zip(names, arguments, strict=False)))


def random_function(seed, length):
    def function(variables, *inputs):
        draw, pool = random.Random(seed), list(inputs)

        def pick(dtype, shape=None):
            fitting = [each for each in pool if shape is None or each.shape == shape]
            return tf.cast(draw.choice(fitting[-draw.choice([1, 3, 99]) :]), dtype)

        def step(dtype):
            x, kind, variable = pick(dtype), draw.random(), draw.choice(variables)
            if kind < 0.08:
                update = draw.choice([variable.assign_add, variable.assign_sub])
                update(pick(variable.dtype, variable.shape), read_value=False)
            if kind < 0.16:
                return variable.read_value()
            if kind < 0.22:
                return tf.where(pick(tf.bool), x, pick(dtype))
            if kind < 0.26:
                return apply(draw.choice(LOGICAL), pick(tf.bool), pick(tf.bool))
            if kind < 0.30:
                return tf.add_n([x, pick(dtype, x.shape), pick(dtype, x.shape)])
            if kind < 0.36:
                return tf.reverse(x, list(range(x.shape.rank)))  # Not fusible.
            if kind < 0.42:
                shape = (x + pick(dtype)).shape
                x = tf.reshape(x, [1] * (shape.rank - x.shape.rank) + x.shape)
                multiples = [full if own == 1 else 1 for own, full in zip(x.shape, shape)]
                return draw.choice([tf.tile(x, multiples), tf.broadcast_to(x, shape)])
            if kind < 0.50:
                return draw.choice([x * 0.75, 2.5 - x])
            name = draw.choice(draw.choice([COMMON, ARITHMETIC]))
            same_shape = name in MAPS and not MAPS[name].broadcasts
            return apply(name, x, pick(dtype, x.shape if same_shape else None))

        for _ in range(length):
            pool.append(step(draw.choice([tf.float32] * 7 + [tf.float16, tf.bfloat16])))
        return [pool[-1], *draw.sample(pool, 1 + length // 4)]

    return function


@pytest.mark.parametrize("seed", first_of(range(48), 16))
def test_random_graph(seed):
    reseed(seed)
    shapes = FAMILIES[seed % len(FAMILIES)]
    inputs = [values(shape, dtype) for shape in shapes for dtype in FLOATS] * 2
    initial = [values(shape, "float32") for shape in shapes[:3]]
    compare(random_function(seed, (12, 40, 150)[seed % 3]), inputs, initial)


@pytest.mark.parametrize(
    "dtype", sorted({t for row in MAPS.values() for t in row.types} - {"int32"})
)
def test_every_row_fuses(dtype):
    names = [name for name, row in MAPS.items() if dtype in row.types]

    def function(_, x, y):
        # A second op after each, so that all have something to be fused with.
        results = [apply(name, x, y, x) for name in names]
        return [tf.where(np.eye(9, 7, dtype=bool), each, tf.zeros_like(each)) for each in results]

    reseed(0)
    x, y = (with_specials(values((9, 7), dtype)) for _ in "xy")
    if "int" in dtype:
        y = tf.maximum(y, 1)
    compare(function, [x, y])
    # Only the CPU's own kernels can word these ops' error for a divisor of zero.
    alone = {"TruncateDiv", "TruncateMod"} if "int" in dtype else set()
    assert set(names) & ops_after_fusion(function, [x, y]) == set(names) & alone
