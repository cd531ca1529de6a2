"""Einsum, and the elementwise functions beyond those of everyday layers."""

from tools.op_table.elementwise import XY
from tools.op_table.rows import (
    DOUBLE,
    IEEE_FLOATS,
    INT64,
    NUMBERS,
    REALS,
    SINGLE,
    Formula,
    Map,
    Op,
    Row,
    Types,
)
from tools.op_table.traits import Trait


def special(name: str, body: str, inputs: tuple[str, ...] = ("x",), types: Types = REALS) -> Map:
    return Map(name, body, inputs, types, modules=["special"])


SHIFT = "uint(y < 0 ? 0 : y > 63 ? 63 : y)"

ROWS: list[Row] = [
    Op("Einsum", "einsum", REALS),
    Formula("WideProduct", "x * y", XY, REALS, result="wide"),
    Op("Cross", "cross_product", NUMBERS),
    Formula(
        "Cross",
        "x = ay * bz - az * by; y = az * bx - ax * bz; z = ax * by - ay * bx;",
        ("ax", "ay", "az", "bx", "by", "bz"),
        NUMBERS,
        ("x", "y", "z"),
    ),
    Map("Tan", "divide(sine(x), cosine(x))", types=REALS),
    special("Asin", "arc_tangent(x, other_leg(x))"),
    special("Acos", "arc_tangent(other_leg(x), x)"),
    special("Atan", "arc_tangent(x, 1)"),
    special("Atan2", "arc_tangent(y, x)", ("y", "x")),
    special("Sinh", "hyperbolic_sine(x)"),
    special("Cosh", "hyperbolic_cosine(x)"),
    special("Asinh", "area_sine(x)"),
    special("Acosh", "area_cosine(x)"),
    special("Atanh", "area_tangent(x)"),
    special("Lgamma", "log_gamma(x)", types=IEEE_FLOATS),
    special("Digamma", "digamma(x)", types=IEEE_FLOATS),
    special("Polygamma", "polygamma(n, x)", ("n", "x"), SINGLE),
    special("Erfinv", "inverse_erf(x)", types=SINGLE),
    Map("Mod", "truncated_modulo(x, y)", XY, SINGLE + DOUBLE + INT64, divides=True),
    Map("TruncateMod", "truncated_modulo(x, y)", XY, SINGLE + DOUBLE + INT64, divides=True),
    Map(
        "TruncateDiv",
        "truncated_divide(x, y)",
        XY,
        NUMBERS,
        modules=["special"],
        in_16_bits="trunc(rounded(divide(x, y)))",
        divides=True,
    ),
    Map(
        "ApproximateEqual",
        "abs(x - y) <= scalar(0)",
        XY,
        SINGLE,
        result="bool",
        broadcasts=False,
        scalars=["tolerance"],
    ),
    Map("LeftShift", f"int64_t(uint64_t(x) << {SHIFT})", XY, INT64),
    Map("RightShift", f"x >> {SHIFT}", XY, INT64),
    Map(
        "PopulationCount",
        "countbits(uint(x)) + countbits(uint(x >> 32))",
        types=INT64,
        result="uint8",
    ),
    Op("CheckNumerics", "check_numerics", REALS, traits=Trait.CHECKS_DATA | Trait.LEAVES_NO_TRACE),
    Op(
        "CheckNumericsV2", "check_numerics", REALS, traits=Trait.CHECKS_DATA | Trait.LEAVES_NO_TRACE
    ),
    Formula("CheckNumerics", "if (!is_finite(x)) fault(); y = x;", types=REALS, outputs=["y"]),
]
