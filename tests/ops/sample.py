"""How to say what an op is tested on. Each file of `samples/` covers one family:

    @samples("ResourceScatterAdd", "ResourceScatterSub")
    def scatters(op, dtype):
        table, rows = Variable(values((9, 3), dtype)), values((2, 3), dtype)
        yield Sample(resource=table, indices=[4, 4], updates=rows).close(terms=3)
        yield Sample(resource=table, indices=[4, 9], updates=rows).raises()

The function is called for each dtype of the op's rows in the table. A sample holds the keyword
arguments of `tf.raw_ops.<op>`:

- A NumPy array or scalar becomes a tensor on the device, and a list of them a list of tensors.
  One array given twice is one tensor.
- `Variable(array)` becomes the handle of a new variable. Its final value counts as an output.
  An op that takes references gets a reference variable instead, in a session.
- Anything else (attributes, shapes and axes as Python lists) is passed as it is.

Every output must equal the CPU kernel's, bit for bit unless the sample says `.close()`, with no
fallback counted and the inputs unchanged. Each sample runs twice, the second time with its inputs
in the middle of larger buffers. An op's first sample also runs in a graph, where inputs can be
reused as outputs. Dtypes that an op only moves, and whose width another dtype covers, get the
first `FEW` samples alone: so put ordinary samples first.

Cover empty and odd sizes, `LONG` dimensions, `with_specials()`, and invalid input.
Run one op with `pytest tests/ops -k "test_op and Slice-"`.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Optional

import numpy as np
import tensorflow as tf

from tests.ops.comparison import Tolerance

LONG = (65535, 65536, 65537)
"""Sizes around the most workgroups that one axis of a dispatch may have."""
FEW = 3


@dataclass
class Variable:
    value: np.ndarray


class Sample:
    def __init__(self, /, **arguments):
        self.arguments = arguments
        self.tolerance = None
        self.widened = False
        self.reference = None
        self.invalid = False
        self.on_host = False
        self.writes_input = False

    def close(self, ulps=4, *, terms=0, scale=1.0, roundings=1, widen=True):
        """Allows for rounding, as `Tolerance` explains.

        Shaders do 16-bit arithmetic in float32, so the reference gets its 16-bit arguments as
        float32 too, unless `widen` is false.
        """
        self.tolerance = Tolerance(ulps, terms, scale, roundings)
        self.widened = widen
        return self

    def against(self, reference):
        """Expects `reference(**arguments)`, run on the CPU, where its kernel lacks an option.

        It gets tensors and variable handles, as the op does, and returns tensors or arrays.
        """
        self.reference = reference
        return self

    def raises(self):
        """The CPU kernel rejects this, and the GPU must give the same error class and message."""
        self.invalid = True
        return self

    def declined(self):
        """This is valid, but the kernel hands it to the host fallback, which must be counted."""
        self.on_host = True
        return self

    def in_place(self):
        """The op is meant to change an input."""
        self.writes_input = True
        return self

    def __repr__(self):
        described = (f"{name}={_describe(value)}" for name, value in self.arguments.items())
        return f"Sample({', '.join(described)})"


def _describe(value):
    if isinstance(value, Variable):
        return f"Variable({_describe(value.value)})"
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{list(value.shape)}"
    if isinstance(value, list):
        return f"[{', '.join(map(_describe, value))}]"
    return repr(value)


@dataclass
class Source:
    function: Callable
    dtypes: Optional[tuple[str, ...]] = None
    gemm: bool = False

    def generate(self, op, dtype):
        reseed(zlib.crc32(f"{op} {dtype}".encode()))
        return OF_ONE_DTYPE.get((op, dtype), self.function)(op, dtype)


SOURCES: dict[str, Source] = {}
OF_ONE_DTYPE: dict[tuple[str, str], Callable] = {}


def samples(*ops, dtypes=None, gemm=False, only=()):
    """Registers `function(op, dtype)`, which yields the samples of these ops.

    `dtypes` is for rows that constrain none; without it they get `dtype=None`.
    `gemm` runs the samples under each variant of the matrix product.
    `only` names dtypes in which these replace the samples that the ops have otherwise.
    """

    def register(function):
        OF_ONE_DTYPE.update({(op, dtype): function for op in ops for dtype in only})
        for op in () if only else ops:
            assert op not in SOURCES, f"{op} has samples already"
            SOURCES[op] = Source(function, dtypes, gemm)
        return function

    return register


rng = np.random.default_rng(0)
"""Seeded afresh for each op and dtype."""


def reseed(seed):
    rng.bit_generator.state = np.random.PCG64(seed).state


def array(data, dtype):
    return np.asarray(data).astype(tf.as_dtype(dtype).as_numpy_dtype)


def values(shape, dtype):
    """Standard normal floats, integers of every magnitude that the dtype holds, or booleans."""
    kind = tf.as_dtype(dtype)
    if kind.is_bool:
        return array(rng.random(shape) < 0.5, dtype)
    if kind.is_integer:
        anything = rng.integers(kind.min, kind.max, shape, dtype, endpoint=True)
        return array(anything >> rng.integers(0, 8 * kind.size - 2, shape, dtype), dtype)
    if kind.is_complex:
        return array(rng.standard_normal(shape) + 1j * rng.standard_normal(shape), dtype)
    return array(rng.standard_normal(shape), dtype)


def between(low, high, shape, dtype):
    """Uniform values from `low` up to `high`, which integers stay below."""
    draw = rng.integers if tf.as_dtype(dtype).is_integer else rng.uniform
    return array(draw(low, high, shape), dtype)


def with_specials(data, specials=(np.nan, np.inf, -np.inf)):
    """A copy with one of each special value somewhere in it, if its dtype has them."""
    data = data.copy()
    if tf.as_dtype(data.dtype).is_floating:
        data.flat[rng.choice(data.size, len(specials), replace=False)] = specials
    return data
