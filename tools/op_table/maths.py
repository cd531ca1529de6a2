"""Einsum, and the elementwise functions beyond those of everyday layers."""

from tools.op_table.elementwise import XY
from tools.op_table.rows import (
    DOUBLE,
    IEEE_FLOATS,
    INT64,
    INTEGERS,
    NUMBERS,
    REALS,
    SINGLE,
    Formula,
    Map,
    Op,
    Part,
    Row,
)
from tools.op_table.traits import Trait

SHIFT = "uint(y < 0 ? 0 : y >= width ? width - 1 : y)"

ROWS: list[Row] = [
    Op("Einsum", "einsum", REALS, fusion=Part("Product")),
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
    Map("Asin", "arc_tangent(x, other_leg(x))", types=REALS),
    Map("Acos", "arc_tangent(other_leg(x), x)", types=REALS),
    Map("Atan", "arc_tangent(x, 1)", types=REALS),
    Map("Atan2", "arc_tangent(y, x)", ("y", "x"), REALS),
    Map("Sinh", "hyperbolic_sine(x)", types=REALS),
    Map("Cosh", "hyperbolic_cosine(x)", types=REALS),
    Map("Asinh", "area_sine(x)", types=REALS),
    Map("Acosh", "area_cosine(x)", types=REALS),
    Map("Atanh", "area_tangent(x)", types=REALS),
    Map("Lgamma", "log_gamma(x)", types=IEEE_FLOATS + DOUBLE),
    Map("Digamma", "digamma(x)", types=IEEE_FLOATS + DOUBLE),
    Map("Polygamma", "polygamma(n, x)", ("n", "x"), SINGLE),
    Map("Erfinv", "inverse_erf(x)", types=SINGLE),
    Map("Mod", "truncated_modulo(x, y)", XY, SINGLE + DOUBLE + INT64, divides=True),
    Map("TruncateMod", "truncated_modulo(x, y)", XY, SINGLE + DOUBLE + INT64, divides=True),
    Map(
        "TruncateDiv",
        "round_to_zero(rounded(divide(x, y)))",
        XY,
        NUMBERS,
        for_integers="truncated_divide(x, y)",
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
    Map("LeftShift", f"x << {SHIFT}", XY, INTEGERS),
    Map("RightShift", f"x >> {SHIFT}", XY, INTEGERS),
    Map(
        "PopulationCount",
        "int(countbits(uint(x)) + countbits(uint(x >> 32)))",
        types=INT64,
        result="uint8",
    ),
    Op("CheckNumerics", "check_numerics", REALS, traits=Trait.CHECKS_DATA | Trait.LEAVES_NO_TRACE),
    Op(
        "CheckNumericsV2", "check_numerics", REALS, traits=Trait.CHECKS_DATA | Trait.LEAVES_NO_TRACE
    ),
    Formula("CheckNumerics", "if (!is_finite(x)) fault(); y = x;", types=REALS, outputs=["y"]),
]
