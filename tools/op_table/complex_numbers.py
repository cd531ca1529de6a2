"""complex64 arithmetic and Fourier transforms. Sums and matrix products run on pairs of floats."""

from tools.op_table.rows import FLOATS, FORMULA, SINGLE, Formula, Op, Part, Row, Types

COMPLEX: Types = ("complex64",)
XY = ("x", "y")
REAL_TARGETS: Types = (*FLOATS, "int64", "int32")
AXES = ["reduction_indices"]


def formula(name: str, body: str, inputs: tuple[str, ...] = ("x",), result: str = "") -> Formula:
    return Formula(name, body, inputs, COMPLEX, result=result)


def like_real(names: str, body: str, inputs: tuple[str, ...] = ("x",)) -> list[Row]:
    """Ops that have a `Map` row for real numbers. Those with one formula share its code."""
    return [
        row
        for name in names.split()
        for row in (Op(name, "map_op", COMPLEX), formula(name, body, inputs))
    ]


def own_op(name: str, types: Types, **also: Types) -> Op:
    return Op(name, "complex_map", types, also=also, fusion=Part("Formula", name), traits=FORMULA)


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
    *(own_op(name, COMPLEX, Tout=SINGLE) for name in ("Real", "Imag", "ComplexAbs", "Angle")),
    own_op("Complex", SINGLE, Tout=COMPLEX),
    own_op("Conj", COMPLEX),
    formula("Real", "x.x", result="float32"),
    formula("Imag", "x.y", result="float32"),
    Formula("Complex", "float2(x, y)", XY, SINGLE, result="complex64"),
    formula("ComplexAbs", "magnitude(x)", result="float32"),
    Formula(
        "Angle",
        "arc_tangent(x.y, x.x)",
        types=COMPLEX,
        result="float32",
    ),
    formula("Conj", "conjugate(x)"),
    Op("Cast", "cast", COMPLEX, "SrcT", also={"DstT": REAL_TARGETS}),
    *(formula(f"CastTo_{each}", f"to_{each}(x.x)", result=each) for each in REAL_TARGETS),
    Op("Cast", "cast", (*FLOATS, "int64", "bool"), "SrcT", also={"DstT": COMPLEX}),
    Op("Cast", "cast", ("int32",), "SrcT", host=["x"], also={"DstT": COMPLEX}),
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
    ),
]

ROWS = ARITHMETIC + PARTS + LINEAR + TRANSFORMS
