"""Factorisations, solves, inverses and determinants. QR, SVD and eigenvalues run on the host."""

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
    Formula("SignedExp", "x * exponential(y)", ("x", "y"), FACTORED),
]
