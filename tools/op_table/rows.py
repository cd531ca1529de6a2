"""The kinds of row in the op table, and the groups of dtypes that rows name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Union

from tools.dtypes import DTYPES
from tools.op_table.traits import Bounds, Trait

Types = tuple[str, ...]

FLOATS: Types = tuple(name for name, dtype in DTYPES.items() if dtype.shader_float)
SINGLE: Types = ("float32",)
# On a device without float64 its kernels decline.
DOUBLE: Types = ("float64",)
REALS: Types = FLOATS + DOUBLE
# For ops whose definition, or TensorFlow's CPU kernel, leaves bfloat16 out.
IEEE_FLOATS: Types = ("float32", "float16")
INT64: Types = ("int64",)
BOOL: Types = ("bool",)
# TensorFlow keeps int32 tensors in host memory, as most are shapes, so rows leave int32 out.
NUMBERS: Types = REALS + INT64
SMALL_INTEGERS: Types = ("int8", "uint8", "int16", "uint16")
"""Shaders compute on them as int32, and wrap the result."""
SMALL_SIGNED: Types = ("int8", "int16")
INTEGERS: Types = INT64 + SMALL_INTEGERS
STORAGE: Types = (
    *NUMBERS,
    *(name for name, dtype in DTYPES.items() if dtype.size and name not in (*NUMBERS, "int32")),
)
CASTABLE: Types = (*NUMBERS, "int32", "uint32", *SMALL_INTEGERS, "bool")
# What one pass of several may read and write, since the results between passes are float32.
FLOAT_PASSES = [(a, b) for a in FLOATS for b in FLOATS if a == b or "float32" in (a, b)]

ELEMENTWISE = Trait.ELEMENTWISE | Trait.NEVER_SHRINKS
FORMULA = ELEMENTWISE | Trait.BROADCASTS | Trait.MAKES_NEW_VALUES


@dataclass(frozen=True)
class Part:
    """What an op is to fusion, in the words of plugin/fusion/program/roles.h."""

    role: str
    formula: str = ""
    fold: Literal["Sum", "Max", "Min"] = "Sum"
    scalars: Sequence[str] = ()


@dataclass(frozen=True)
class Op:
    """An op with a kernel of its own, `void kernel(Context&)` in plugin/ops/."""

    name: str
    kernel: str
    types: Types = ()
    """The dtypes that `attr` may take. Empty for an op that has no type attribute."""
    attr: str = "T"
    host: Sequence[str] = ()
    """The arguments that stay in host memory, such as axes and shapes."""
    also: Mapping[str, Types] = field(default_factory=dict)
    """Further type attributes to constrain."""
    where: Literal["shader", "metadata"] = "shader"
    fusion: "Part | None" = None
    traits: Trait = Trait.NONE
    bounds: Bounds = Bounds.UNKNOWN
    """Any one of an op's rows may give these three."""


@dataclass(frozen=True)
class Formula:
    """A function of single elements, for `map()` and for fused programs.

    Its text is Slang, with the modules of plugin/shaders. `V` is the type that arithmetic is done
    in, and `exactly(0.1)` a literal of that type. `rounded(v)` is the nearest value of the dtype,
    which has `width` bits. `minus(x, y)` subtracts so that no compiler can cancel it. `position`
    is the element's row-major index, `scalar(i)` and `integer(i)` are given with the call, and
    `fault()` reports invalid data.
    """

    name: str
    body: str
    """An expression or, where `outputs` are named, statements that assign to them."""
    inputs: Sequence[str] = ("x",)
    """Each is `name`, of the variant's dtype, or `name:dtype`; `name:wide` is its accumulator."""
    types: Types = FLOATS
    outputs: Sequence[str] = ()
    result: str = ""
    """The dtype of an expression, where it is not the variant's."""
    for_integers: str = ""
    """The body for integers, where it differs."""
    divides: bool = False
    """Whether it divides integers by `y`, and so reports a zero."""


@dataclass(frozen=True)
class Map(Formula):
    """An op that is its formula and no more."""

    broadcasts: bool = True
    """Otherwise the inputs must have one shape."""
    scalars: Sequence[str] = ()
    """The float attributes that `scalar(i)` reads."""
    bounds: Bounds = Bounds.UNKNOWN

    @property
    def op(self) -> Op:
        types = () if self.name.startswith("Logical") else self.types
        traits = FORMULA if self.broadcasts else FORMULA & ~Trait.BROADCASTS
        if self.divides:
            traits |= Trait.CHECKS_INTEGERS
        part = Part("Formula", self.name, scalars=self.scalars)
        return Op(self.name, "map_op", types, fusion=part, traits=traits, bounds=self.bounds)


Row = Union[Op, Formula]
