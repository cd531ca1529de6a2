"""Ops that find, bucket and reorder ids and sparse coordinates."""

from tools.op_table.rows import DOUBLE, INT64, NUMBERS, SINGLE, Formula, Op, Row

# The constants are the low and the high word of a size or a stride.
FIRST, SECOND = (f"Int64.decode(uint2(integer({i}), integer({i + 1})))" for i in (0, 2))
ADD_COORDINATE = f"if (x < 0 || x >= {FIRST}) fault(); place = before * {FIRST} + x;"
# Between two splits, of so many values in all.
ROW_LENGTH = "if (x < 0 || y < x || y > integer(0)) fault(); else count = y - x;"
# What is invalid, or could overflow, gets a length that the kernel declines.
RANGE_LENGTH = """
    V most = V(1 << 30) * V(2), span = delta > 0 ? y - x : x - y, step = delta > 0 ? delta : -delta;
    V bound = most * V(1 << 30);
    bool is_tame = x > -bound && x < bound && y > -bound && y < bound && step > 0 && step < bound;
    count = !is_tame ? most : span > 0 ? (span - 1) / step + 1 : V(0);
    if (count > most) count = most;
"""

ROWS: list[Row] = [
    Op("Unique", "unique", INT64),
    Op("UniqueWithCounts", "unique", INT64),
    Formula("IsOwnPosition", "x == int(position) ? 1 : 0", types=("int32",)),
    Op("Bucketize", "bucketize", SINGLE + DOUBLE),
    Op("SparseReorder", "sparse_reorder", NUMBERS, host=["input_shape"]),
    Op("SparseReshape", "sparse_reshape", host=["input_shape", "new_shape", "output_shape"]),
    Op("SparseConcat", "sparse_concat", NUMBERS, host=["shapes", "output_shape"]),
    Op("SparseSplit", "sparse_split", NUMBERS, host=["split_dim", "shape", "output_shape"]),
    Formula("MovedBy", f"x + {FIRST}", types=INT64),
    Op("RaggedGather", "ragged_gather", NUMBERS, "Tvalues", also={"Tsplits": INT64}),
    Formula("RowLength", ROW_LENGTH, ("x", "y"), INT64, ["count"]),
    Op("RaggedRange", "ragged_range", INT64, also={"Tsplits": INT64}),
    Formula("RangeLength", RANGE_LENGTH, ("x", "y", "delta"), INT64, ["count"]),
    Formula("AddCoordinate", ADD_COORDINATE, ("before", "x"), INT64, ["place"]),
    Formula("CoordinateOf", f"x / {FIRST} % {SECOND}", types=INT64),
]
