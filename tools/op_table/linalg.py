"""Factorisations, solves, inverses and determinants. SVD and eigenvalues run on the host."""

from tools.op_table.rows import DOUBLE, SINGLE, Formula, Op, Row
from tools.op_table.traits import Trait

FACTORED = SINGLE + DOUBLE
# `integer(0)` is the size of the matrices.
CELL = "uint size = uint(integer(0)), column = position % size;"

ROWS: list[Row] = [
    Op("Cholesky", "cholesky_factor", FACTORED),
    Op("MatrixTriangularSolve", "triangular_solve", FACTORED),
    Op("MatrixSolve", "general_solve", FACTORED, traits=Trait.CHECKS_DATA),
    Op("MatrixInverse", "matrix_inverse", FACTORED, traits=Trait.CHECKS_DATA),
    Op("MatrixDeterminant", "determinant", FACTORED),
    Op("LogMatrixDeterminant", "log_determinant", FACTORED),
    Op("Lu", "lu_factors", FACTORED),
    Formula(
        "CholeskyResult",
        CELL + "y = column > position / size % size ? 0 : failed != 0 ? not_a_number() : x;",
        ("x", "failed:int32"),
        FACTORED,
        ["y"],
    ),
    Formula(
        "ReorderedIdentity",
        CELL + "y = column == uint(origin) ? 1 : 0;",
        ["origin:int32"],
        FACTORED,
        ["y"],
    ),
    # What a pivot multiplies the determinant's sign by, and adds to its logarithm.
    Formula(
        "PivotShare",
        "factor = x > 0 ? 1 : x < 0 ? -1 : x; if (swapped != 0) factor = -factor;"
        "term = logarithm(abs(x));",
        ("x", "swapped:int32"),
        FACTORED,
        ("factor", "term"),
    ),
    Op("Qr", "qr_factors", FACTORED),
    Formula("SquareBelow", "row > integer(0) ? x * x : 0", ("x", "row:int32"), FACTORED),
    # A column that has nothing below its head is left as it is.
    Formula(
        "Reflection",
        """
        V size = square_root(head * head + tail);
        signed_size = tail == 0 ? head : head >= 0 ? -size : size;
        weight = tail == 0 ? 0 : divide(signed_size - head, signed_size);
        """,
        ("head", "tail"),
        FACTORED,
        ("signed_size", "weight"),
    ),
    Formula(
        "ReflectionNormal",
        "row == integer(0) ? 1 : row < integer(0) || weight == 0 ? 0 : divide(x, head - size)",
        ("x", "row:int32", "head", "size", "weight"),
        FACTORED,
    ),
    Formula(
        "Reflected",
        "normal == 0 || weight == 0 ? x : x - weight * normal * part",
        ("x", "part", "normal", "weight"),
        FACTORED,
    ),
    Formula(
        "UpperTriangle",
        "column > row ? x : column == row ? diagonal : 0",
        ("x", "diagonal", "row:int32", "column:int32"),
        FACTORED,
    ),
    Formula("SignedExp", "x * exponential(y)", ("x", "y"), FACTORED),
]
