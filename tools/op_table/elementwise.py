"""Elementwise arithmetic, comparisons, activations and their gradients."""

from tools.op_table.rows import (
    BOOL,
    CASTABLE,
    FLOATS,
    INT64,
    NUMBERS,
    STORAGE,
    Formula,
    Map,
    Op,
    Row,
    Types,
)

XY = ("x", "y")


def gradient(name: str, body: str, inputs: tuple[str, str], types: Types = FLOATS) -> Map:
    return Map(name, body, inputs, types, broadcasts=False)


def comparison(name: str, operator: str, types: Types = NUMBERS) -> Map:
    return Map(name, f"x {operator} y", XY, types, result="bool")


ARITHMETIC: list[Row] = [
    Map("Add", "x + y", XY, NUMBERS, exact_in_half=True),
    Map("AddV2", "x + y", XY, NUMBERS, exact_in_half=True),
    Map("Sub", "x - y", XY, NUMBERS, exact_in_half=True),
    Map("Mul", "x * y", XY, NUMBERS, exact_in_half=True),
    Map("RealDiv", "divide(x, y)", XY),
    Map("Div", "divide(x, y)", XY),
    Map("DivNoNan", "y == 0 ? 0 : divide(x, y)", XY),
    Map("MulNoNan", "y == 0 ? 0 : x * y", XY),
    Map("Xdivy", "x == 0 ? 0 : divide(x, y)", XY),
    Map("Xlogy", "x == 0 ? 0 : x * logarithm(y)", XY),
    Map("Xlog1py", "x == 0 ? 0 : x * log1p(y)", XY),
    Map("FloorDiv", "floor_divide(x, y)", XY, NUMBERS, divides=True),
    Map("FloorMod", "floor_modulo(x, y)", XY, NUMBERS, divides=True),
    Map("Pow", "power(x, y)", XY),
    Map("Maximum", "maximum(x, y)", XY, NUMBERS),
    Map("Minimum", "minimum(x, y)", XY, NUMBERS),
    Map("SquaredDifference", "(x - y) * (x - y)", XY, NUMBERS),
    Map("Neg", "-x", types=NUMBERS),
    Map("Abs", "abs(x)", types=NUMBERS),
    Map("Sign", "x > 0 ? V(1) : x < 0 ? V(-1) : x", types=NUMBERS),
    Map("Square", "x * x", types=NUMBERS, exact_in_half=True),
    Map("Sqrt", "square_root(x)"),
    Map("Rsqrt", "divide(1, square_root(x))"),
    Map("Reciprocal", "divide(1, x)"),
    Map("Inv", "divide(1, x)"),
    Map("Exp", "exponential(x)"),
    Map("Expm1", "expm1(x)"),
    Map("Log", "logarithm(x)"),
    Map("Log1p", "log1p(x)"),
    Map("Sin", "sine(x)"),
    Map("Cos", "cosine(x)"),
    Map("Erf", "erf(x)"),
    Map("Erfc", "erfc(x)"),
    Map("Floor", "floor(x)"),
    Map("Ceil", "ceil(x)"),
    Map("Round", "round_to_even(x)"),
    Map("Rint", "round_to_even(x)"),
    gradient("SqrtGrad", "dy == 0 ? 0 : divide(0.5 * dy, y)", ("y", "dy")),
    gradient("RsqrtGrad", "dy == 0 ? 0 : -0.5 * (dy * y) * (y * y)", ("y", "dy")),
    gradient("ReciprocalGrad", "dy == 0 ? 0 : -dy * (y * y)", ("y", "dy")),
    gradient("InvGrad", "dy == 0 ? 0 : -dy * (y * y)", ("y", "dy")),
    Op("AddN", "add_n", NUMBERS),
    Formula("Add3", "x + y + z", ("x", "y", "z"), NUMBERS),
    Formula("Add4", "x + y + z + w", ("x", "y", "z", "w"), NUMBERS),
    Op("ClipByValue", "clip_by_value", NUMBERS),
    Formula("ClipByValue", "maximum(minimum(x, high), low)", ("x", "low", "high"), NUMBERS),
]

LOGIC: list[Row] = [
    Op("Equal", "equality", NUMBERS + BOOL),
    Op("NotEqual", "equality", NUMBERS + BOOL),
    Formula("Equal", "x == y", XY, NUMBERS + BOOL, result="bool"),
    Formula("NotEqual", "x != y", XY, NUMBERS + BOOL, result="bool"),
    comparison("Less", "<"),
    comparison("LessEqual", "<="),
    comparison("Greater", ">"),
    comparison("GreaterEqual", ">="),
    Map("LogicalAnd", "x && y", XY, BOOL),
    Map("LogicalOr", "x || y", XY, BOOL),
    Map("LogicalNot", "!x", types=BOOL),
    Map("IsNan", "is_nan(x)", result="bool"),
    Map("IsInf", "is_infinite(x)", result="bool"),
    Map("IsFinite", "is_finite(x)", result="bool"),
    Map("BitwiseAnd", "x & y", XY, INT64),
    Map("BitwiseOr", "x | y", XY, INT64),
    Map("BitwiseXor", "x ^ y", XY, INT64),
    Map("Invert", "~x", types=INT64),
    Op("Select", "select_rows", STORAGE),
    Op("SelectV2", "select", STORAGE),
]

SELU_SCALE, SELU_SCALE_ALPHA = 1.0507009873554805, 1.7580993408473769

ACTIVATIONS: list[Row] = [
    Map("Relu", "maximum(x, 0)"),
    Map("Relu6", "minimum(maximum(x, 0), 6)"),
    Map("LeakyRelu", "x > 0 ? x : x * scalar(0)", scalars=["alpha"]),
    Map("Elu", "x < 0 ? expm1(x) : x"),
    Map("Selu", f"x < 0 ? {SELU_SCALE_ALPHA} * expm1(x) : {SELU_SCALE} * x"),
    Map("Sigmoid", "sigmoid(x)"),
    Map("Tanh", "hyperbolic_tangent(x)"),
    Map("Softplus", "maximum(x, 0) + log1p(exponential(-abs(x)))"),
    Map("Softsign", "divide(x, abs(x) + 1)"),
    gradient("ReluGrad", "gate(dy, x > 0)", ("dy", "x")),
    gradient("Relu6Grad", "gate(dy, x > 0 && x < 6)", ("dy", "x")),
    Map(
        "LeakyReluGrad",
        "x > 0 ? dy : dy * scalar(0)",
        ("dy", "x"),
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
    Op("Cast", "cast", NOT_INT32, "SrcT", also={"DstT": CASTABLE}),
    # int32 to int64 is left to the host: it is nearly always shape arithmetic.
    Op("Cast", "cast", ("int32",), "SrcT", host=["x"], also={"DstT": NOT_INT64_OR_32}),
    *(
        Formula(
            f"CastTo_{target}",
            f"to_{target}(x)",
            types=tuple(source for source in CASTABLE if source != target),
            result=target,
        )
        for target in CASTABLE
    ),
]

ROWS = ARITHMETIC + LOGIC + ACTIVATIONS + CASTS
