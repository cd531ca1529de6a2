"""What quantised layers are made of: products of bytes, and float8."""

from tools.op_table.rows import FLOATS, Formula, Op, Row, Types

INT8: Types = ("int8",)

ROWS: list[Row] = [
    Op(
        "BatchMatMulV3",
        "batched_matrix_product",
        INT8,
        "Ta",
        also={"Tb": INT8, "Tout": ("int32",)},
    ),
    Op("_DmlRoundToFloat8", "round_to_float8", FLOATS),
    Formula(
        "RoundToFormat",
        "round_to_format(x, integer(0), scalar(1), scalar(2), scalar(3))",
    ),
]
