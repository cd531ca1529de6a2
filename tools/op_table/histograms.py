"""Counts of how often each whole number occurs."""

from tools.op_table.rows import INT64, SINGLE, Formula, Op, Row
from tools.op_table.traits import Trait

BIN_ROW = "if (x < 0) fault(); row = x >= 0 && x < integer(0) ? line * integer(0) + int(x) : -1;"

ROWS: list[Row] = [
    Op("Bincount", "count_bins", SINGLE + INT64, host=["size"], traits=Trait.CHECKS_DATA),
    Op("DenseBincount", "count_bins", SINGLE + INT64, host=["size"], traits=Trait.CHECKS_DATA),
    Formula("BinRow", BIN_ROW, ("x", "line:int32"), ("int32", "int64"), ["row:int32"]),
]
