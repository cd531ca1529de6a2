"""Elementwise arithmetic, comparisons, activations and their gradients."""

from tools.op_table.rows import (
    BOOL,
    CASTABLE,
    ELEMENTWISE,
    FORMULA,
    INTEGERS,
    NUMBERS,
    REALS,
    SMALL_INTEGERS,
    SMALL_SIGNED,
    STORAGE,
    Formula,
    Map,
    Op,
    Part,
    Row,
    Types,
)
from tools.op_table.traits import Bounds, Trait

XY = ("x", "y")
ALL_NUMBERS = NUMBERS + SMALL_INTEGERS
SIGNED = NUMBERS + SMALL_SIGNED


def gradient(name: str, body: str, inputs: tuple[str, str], types: Types = REALS) -> Map:
    return Map(name, body, inputs, types, broadcasts=False)


def comparison(name: str, operator: str, bounds: Bounds = Bounds.UNKNOWN) -> Map:
    return Map(name, f"x {operator} y", XY, ALL_NUMBERS, result="bool", bounds=bounds)


ARITHMETIC: list[Row] = [
    Map("Add", "x + y", XY, (*NUMBERS, *SMALL_SIGNED, "uint8"), bounds=Bounds.SUM),
    Map("AddV2", "x + y", XY, ALL_NUMBERS, bounds=Bounds.SUM),
    Map("Sub", "minus(x, y)", XY, ALL_NUMBERS, bounds=Bounds.DIFFERENCE),
    Map("Mul", "x * y", XY, ALL_NUMBERS, bounds=Bounds.PRODUCT),
    Map("RealDiv", "divide(x, y)", XY, REALS),
    Map("Div", "divide(x, y)", XY, REALS),
    Map("DivNoNan", "y == 0 ? 0 : divide(x, y)", XY, REALS),
    Map("MulNoNan", "y == 0 ? 0 : x * y", XY, REALS),
    Map("Xdivy", "x == 0 ? 0 : divide(x, y)", XY, REALS),
    Map("Xlogy", "x == 0 ? 0 : x * logarithm(y)", XY, REALS),
    Map("Xlog1py", "x == 0 ? 0 : x * log1p(y)", XY, REALS),
    Map(
        "FloorDiv",
        "round_down(rounded(divide(x, y)))",
        XY,
        ALL_NUMBERS,
        for_integers="floor_divide(x, y)",
        divides=True,
    ),
    Map("FloorMod", "floor_modulo(x, y)", XY, ALL_NUMBERS, divides=True, bounds=Bounds.REMAINDER),
    Map("Pow", "power(x, y)", XY, REALS),
    Map("Maximum", "maximum(x, y)", XY, ALL_NUMBERS, bounds=Bounds.MAXIMUM),
    Map("Minimum", "minimum(x, y)", XY, ALL_NUMBERS, bounds=Bounds.MINIMUM),
    Map("SquaredDifference", "minus(x, y) * minus(x, y)", XY, NUMBERS),
    Map("Neg", "-x", types=SIGNED),
    Map("Abs", "abs(x)", types=SIGNED),
    Map("Sign", "x > 0 ? V(1) : x < 0 ? V(-1) : x", types=SIGNED),
    Map("Square", "x * x", types=ALL_NUMBERS),
    Map("Sqrt", "square_root(x)", types=REALS),
    Map("Rsqrt", "divide(1, square_root(x))", types=REALS),
    Map("Reciprocal", "divide(1, x)", types=REALS),
    Map("Inv", "divide(1, x)", types=REALS),
    Map("Exp", "exponential(x)", types=REALS),
    Map("Expm1", "expm1(x)", types=REALS),
    Map("Log", "logarithm(x)", types=REALS),
    Map("Log1p", "log1p(x)", types=REALS),
    Map("Sin", "sine(x)", types=REALS),
    Map("Cos", "cosine(x)", types=REALS),
    Map("Erf", "erf(x)", types=REALS),
    Map("Erfc", "erfc(x)", types=REALS),
    Map("Floor", "round_down(x)", types=REALS),
    Map("Ceil", "round_up(x)", types=REALS),
    Map("Round", "round_to_even(x)", types=REALS),
    Map("Rint", "round_to_even(x)", types=REALS),
    gradient("SqrtGrad", "dy == 0 ? 0 : divide(0.5 * dy, y)", ("y", "dy")),
    gradient("RsqrtGrad", "dy == 0 ? 0 : -0.5 * (dy * y) * (y * y)", ("y", "dy")),
    gradient("ReciprocalGrad", "dy == 0 ? 0 : -dy * (y * y)", ("y", "dy")),
    gradient("InvGrad", "dy == 0 ? 0 : -dy * (y * y)", ("y", "dy")),
    Op("AddN", "add_n", NUMBERS, fusion=Part("Sum", "AddV2"), traits=ELEMENTWISE),
    Formula("Add3", "x + y + z", ("x", "y", "z"), NUMBERS),
    Formula("Add4", "x + y + z + w", ("x", "y", "z", "w"), NUMBERS),
    Op(
        "ClipByValue",
        "clip_by_value",
        ALL_NUMBERS,
        fusion=Part("Clip", "ClipByValue"),
        traits=ELEMENTWISE,
        bounds=Bounds.CLIP,
    ),
    Formula("ClipByValue", "maximum(minimum(x, high), low)", ("x", "low", "high"), ALL_NUMBERS),
]

LOGIC: list[Row] = [
    *(
        Op(name, "equality", ALL_NUMBERS + BOOL, fusion=Part("Formula", name), traits=FORMULA)
        for name in ("Equal", "NotEqual")
    ),
    Formula("Equal", "x == y", XY, ALL_NUMBERS + BOOL, result="bool"),
    Formula("NotEqual", "x != y", XY, ALL_NUMBERS + BOOL, result="bool"),
    comparison("Less", "<", Bounds.LESS),
    comparison("LessEqual", "<="),
    comparison("Greater", ">"),
    comparison("GreaterEqual", ">=", Bounds.GREATER_OR_EQUAL),
    Map("LogicalAnd", "x && y", XY, BOOL),
    Map("LogicalOr", "x || y", XY, BOOL),
    Map("LogicalNot", "!x", types=BOOL),
    Map("IsNan", "is_nan(x)", types=REALS, result="bool"),
    Map("IsInf", "is_infinite(x)", types=REALS, result="bool"),
    Map("IsFinite", "is_finite(x)", types=REALS, result="bool"),
    Map("BitwiseAnd", "x & y", XY, INTEGERS),
    Map("BitwiseOr", "x | y", XY, INTEGERS),
    Map("BitwiseXor", "x ^ y", XY, INTEGERS),
    Map("Invert", "~x", types=INTEGERS),
    Op(
        "Select",
        "select_rows",
        STORAGE,
        fusion=Part("Select", "Where"),
        traits=Trait.NEVER_SHRINKS,
        bounds=Bounds.SELECTION,
    ),
    Op(
        "SelectV2",
        "select",
        STORAGE,
        fusion=Part("Select", "Where"),
        traits=FORMULA,
        bounds=Bounds.SELECTION,
    ),
]

SELU_SCALE, SELU_SCALE_ALPHA = "exactly(1.0507009873554805)", "exactly(1.7580993408473769)"

ACTIVATIONS: list[Row] = [
    Map("Relu", "maximum(x, 0)", types=REALS),
    Map("Relu6", "minimum(maximum(x, 0), 6)", types=REALS),
    Map("LeakyRelu", "x > 0 ? x : x * scalar(0)", types=REALS, scalars=["alpha"]),
    Map("Elu", "x < 0 ? expm1(x) : x", types=REALS),
    Map("Selu", f"x < 0 ? {SELU_SCALE_ALPHA} * expm1(x) : {SELU_SCALE} * x", types=REALS),
    Map("Sigmoid", "sigmoid(x)", types=REALS),
    Map("Tanh", "hyperbolic_tangent(x)", types=REALS),
    Map("Softplus", "maximum(x, 0) + log1p(exponential(-abs(x)))", types=REALS),
    Map("Softsign", "divide(x, abs(x) + 1)", types=REALS),
    gradient("ReluGrad", "gate(dy, x > 0)", ("dy", "x")),
    gradient("Relu6Grad", "gate(dy, x > 0 && x < 6)", ("dy", "x")),
    Map(
        "LeakyReluGrad",
        "x > 0 ? dy : dy * scalar(0)",
        ("dy", "x"),
        REALS,
        broadcasts=False,
        scalars=["alpha"],
    ),
    gradient("EluGrad", "y < 0 ? (y + 1) * dy : dy", ("dy", "y")),
    gradient("SeluGrad", f"dy * (y >= 0 ? {SELU_SCALE} : y + {SELU_SCALE_ALPHA})", ("dy", "y")),
    gradient("SigmoidGrad", "dy * y * (1 - y)", ("y", "dy")),
    gradient("TanhGrad", "dy * (1 - y * y)", ("y", "dy")),
    gradient("SoftplusGrad", "divide(dy, exponential(-x) + 1)", ("dy", "x")),
    gradient("SoftsignGrad", "divide(dy, (abs(x) + 1) * (abs(x) + 1))", ("dy", "x")),
]

NOT_INT32 = tuple(dtype for dtype in CASTABLE if dtype != "int32")
NOT_INT64_OR_32 = tuple(dtype for dtype in NOT_INT32 if dtype != "int64")

CASTS: list[Row] = [
    Op(
        "Cast",
        "cast",
        NOT_INT32,
        "SrcT",
        also={"DstT": CASTABLE},
        fusion=Part("Cast"),
        traits=ELEMENTWISE,
        bounds=Bounds.CAST,
    ),
    # int32 to int64 is left to the host: it is nearly always shape arithmetic.
    Op(
        "Cast",
        "cast",
        ("int32",),
        "SrcT",
        host=["x"],
        also={"DstT": NOT_INT64_OR_32},
        traits=ELEMENTWISE,
        bounds=Bounds.CAST,
    ),
    *(
        Formula(
            f"CastTo_{target}",
            f"to_{target}(x)",
            types=tuple(source for source in CASTABLE if source != target),
            result=target,
        )
        for target in (*CASTABLE, "complex64")
    ),
]

ROWS = ARITHMETIC + LOGIC + ACTIVATIONS + CASTS
