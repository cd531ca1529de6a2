"""complex64 arithmetic and Fourier transforms. Sums and matrix products run on pairs of floats."""

from tools.op_table.rows import FLOATS, SINGLE, Formula, Op, Row, Types

COMPLEX: Types = ("complex64",)
XY = ("x", "y")
AXES = ["reduction_indices"]


def formula(name: str, body: str, inputs: tuple[str, ...] = ("x",), result: str = "") -> Formula:
    return Formula(name, body, inputs, COMPLEX, result=result, modules=["complex"])


def like_real(names: str, body: str, inputs: tuple[str, ...] = ("x",)) -> list[Row]:
    """Ops that have a `Map` row for real numbers. Those with one formula share its code."""
    return [
        row
        for name in names.split()
        for row in (Op(name, "map_op", COMPLEX), formula(name, body, inputs))
    ]


def unless_zero(name: str, body: str) -> str:
    return f"is_zero({name}) ? V(0) : {body}"


ARITHMETIC: list[Row] = [
    *like_real("Add AddV2", "x + y", XY),
    *like_real("Sub", "x - y", XY),
    *like_real("Neg", "-x"),
    *like_real("Mul", "times(x, y)", XY),
    *like_real("MulNoNan", unless_zero("y", "times(x, y)"), XY),
    *like_real("Div RealDiv", "over(x, y)", XY),
    *like_real("DivNoNan", unless_zero("y", "over(x, y)"), XY),
    *like_real("Square", "times(x, x)"),
    *like_real("SquaredDifference", "times(conjugate(x - y), x - y)", XY),
    *like_real("Reciprocal Inv", "over(V(1, 0), x)"),
    *like_real("Sign", "direction(x)"),
    *like_real("Sqrt", "complex_root(x)"),
    *like_real("Exp", "complex_exponential(x)"),
    *like_real("Log", "complex_logarithm(x)"),
    *like_real("Pow", "complex_power(x, y)", XY),
    *like_real("SqrtGrad", unless_zero("dy", "over(0.5 * dy, conjugate(y))"), ("y", "dy")),
    *like_real(
        "ReciprocalGrad InvGrad",
        unless_zero("dy", "-times(dy, conjugate(times(y, y)))"),
        ("y", "dy"),
    ),
    Op("Equal", "equality", COMPLEX),
    Op("NotEqual", "equality", COMPLEX),
    formula("Equal", "x.x == y.x && x.y == y.y", XY, "bool"),
    formula("NotEqual", "!(x.x == y.x && x.y == y.y)", XY, "bool"),
    Op("AddN", "add_n", COMPLEX),
    formula("Add3", "x + y + z", ("x", "y", "z")),
    formula("Add4", "x + y + z + w", ("x", "y", "z", "w")),
    Op("AssignAddVariableOp", "update_variable", COMPLEX, "dtype"),
    Op("AssignSubVariableOp", "update_variable", COMPLEX, "dtype"),
]

PARTS: list[Row] = [
    Op("Real", "take_real_part", COMPLEX, also={"Tout": SINGLE}),
    Op("Imag", "take_imaginary_part", COMPLEX, also={"Tout": SINGLE}),
    Op("Complex", "complex_map", SINGLE, also={"Tout": COMPLEX}),
    Op("ComplexAbs", "complex_map", COMPLEX, also={"Tout": SINGLE}),
    Op("Angle", "complex_map", COMPLEX, also={"Tout": SINGLE}),
    Op("Conj", "complex_map", COMPLEX),
    Formula("Complex", "float2(x, y)", XY, SINGLE, result="complex64", modules=["complex"]),
    formula("ComplexAbs", "magnitude(x)", result="float32"),
    Formula(
        "Angle",
        "arc_tangent(x.y, x.x)",
        types=COMPLEX,
        result="float32",
        modules=["complex", "special"],
    ),
    formula("Conj", "conjugate(x)"),
    Op("Cast", "take_real_part", COMPLEX, "SrcT", also={"DstT": (*FLOATS, "int64", "int32")}),
    Op("Cast", "cast_to_complex", (*FLOATS, "int64", "bool"), "SrcT", also={"DstT": COMPLEX}),
    Op("Cast", "cast_to_complex", ("int32",), "SrcT", host=["x"], also={"DstT": COMPLEX}),
    Formula(
        "CastTo_complex64", "float2(x, 0)", types=SINGLE, result="complex64", modules=["complex"]
    ),
]

LINEAR: list[Row] = [
    Op("Sum", "reduction", COMPLEX, host=AXES),
    Op("Mean", "reduction", COMPLEX, host=AXES),
    Op("UnsortedSegmentSum", "unsorted_segments", COMPLEX, host=["num_segments"]),
    Op("ScatterNd", "scatter_nd_zeros", COMPLEX, host=["shape"]),
    Op("MatMul", "matrix_product", COMPLEX),
    Op("BatchMatMul", "batched_matrix_product", COMPLEX),
    Op("BatchMatMulV2", "batched_matrix_product", COMPLEX),
    Op(
        "BatchMatMulV3",
        "batched_matrix_product",
        COMPLEX,
        "Ta",
        also={"Tb": COMPLEX, "Tout": COMPLEX},
    ),
    Op("Einsum", "einsum", COMPLEX),
    formula("WideProduct", "times(x, y)", XY),
    Formula(
        "WithQuarterTurn",
        "same = x; turned = times_i(x);",
        types=COMPLEX,
        outputs=("same", "turned"),
        modules=["complex"],
    ),
]

TRANSFORMS: list[Row] = [
    *(
        row
        for axes, suffix in ((1, ""), (2, "2D"), (3, "3D"))
        for prefix, kernel in (("", f"fft_{axes}d"), ("I", f"inverse_fft_{axes}d"))
        for row in (
            Op(f"{prefix}FFT{suffix}", kernel, COMPLEX, "Tcomplex"),
            Op(
                f"{prefix}RFFT{suffix}",
                kernel,
                COMPLEX,
                "Tcomplex",
                host=["fft_length"],
                also={"Treal": SINGLE},
            ),
        )
    ),
    # For Bluestein's method: the signal's length, the convolution's, 1 / 2n and the direction.
    Formula(
        "Chirp",
        "uint n = uint(integer(0)), distance = min(position, uint(integer(1)) - position);"
        "weight = distance < n ? chirp(distance, n, scalar(2)) * V(1, scalar(3)) : V(0);"
        "tap = conjugate(weight);",
        (),
        COMPLEX,
        ("weight", "tap"),
        modules=["complex"],
    ),
]

ROWS = ARITHMETIC + PARTS + LINEAR + TRANSFORMS
