"""Ops that find, bucket and reorder ids and sparse coordinates."""

from tools.op_table.rows import DOUBLE, INT64, NUMBERS, SINGLE, Formula, Op, Row

# The constants are the low and the high word of a size or a stride.
FIRST, SECOND = (f"Int64.decode(uint2(integer({i}), integer({i + 1})))" for i in (0, 2))
ADD_COORDINATE = f"if (x < 0 || x >= {FIRST}) fault(); place = before * {FIRST} + x;"

ROWS: list[Row] = [
    Op("Unique", "unique", INT64),
    Op("UniqueWithCounts", "unique", INT64),
    Formula("IsOwnPosition", "x == int(position) ? 1 : 0", types=("int32",)),
    Op("Bucketize", "bucketize", SINGLE + DOUBLE),
    Op("SparseReorder", "sparse_reorder", NUMBERS, host=["input_shape"]),
    Op("SparseReshape", "sparse_reshape", host=["input_shape", "new_shape", "output_shape"]),
    Formula("AddCoordinate", ADD_COORDINATE, ("before", "x"), INT64, ["place"]),
    Formula("CoordinateOf", f"x / {FIRST} % {SECOND}", types=INT64),
]
