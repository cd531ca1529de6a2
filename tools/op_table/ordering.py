"""Ops that run along an axis: running totals, ranks and searches."""

from tools.op_table.rows import DOUBLE, INT64, NUMBERS, REALS, STORAGE, Formula, Op, Row
from tools.op_table.traits import Bounds, Trait

FLOAT32 = ("float32",)
# An integer that falls as x rises. The two zeros tie, and NaN counts as the largest.
FALLING_KEY = """
    int magnitude = asint(x) & 0x7fffffff;
    key = is_nan(x) ? -0x7fffffff : sign_bit(x) ? magnitude : -magnitude;
"""
FALLING_DOUBLE_KEY = """
    int64_t magnitude = int64_t(magnitude_bits(x));
    key = is_nan(x) ? int64_t(1) << 63 : sign_bit(x) ? magnitude : -magnitude;
"""
REVERSED_ROW = """
    bool valid = count >= 0 && count <= integer(0);
    if (!valid) fault();
    int shift = valid && moment < count ? int(count) - 1 - 2 * moment : 0;
    row = int(position) + shift * integer(1);
"""
INTEGER_RANGE = """
    int64_t start = Int64.decode(uint2(integer(0), integer(1)));
    value = V(start + int64_t(position) * Int64.decode(uint2(integer(2), integer(3))));
"""
# Rounded twice, as on the CPU.
FLOAT_RANGE = "float sum = scalar(0) + float(position) * scalar(1); value = sum;"

ROWS: list[Row] = [
    Op("Cumsum", "cumulative", NUMBERS, host=["axis"], traits=Trait.NEVER_SHRINKS),
    Op("Cumprod", "cumulative", NUMBERS, host=["axis"], traits=Trait.NEVER_SHRINKS),
    Op("CumulativeLogsumexp", "cumulative", REALS, host=["axis"]),
    Op("TopKV2", "top_k", NUMBERS, host=["k"]),
    Formula("FallingKey", FALLING_KEY, outputs=["key:int32"]),
    Formula("FallingKey", FALLING_DOUBLE_KEY, types=DOUBLE, outputs=["key:int64"]),
    Formula("FallingKey", "~x", types=INT64),
    Op("InTopK", "in_top_k"),
    Op("InTopKV2", "in_top_k", host=["k"]),
    Formula("Beats", "!is_finite(x) ? infinity() : x > own ? 1 : 0", ("x", "own"), FLOAT32),
    Formula("InTopK", "row >= 0 && x < scalar(0)", ("x", "row:int32"), FLOAT32, result="bool"),
    Op("LowerBound", "search_sorted", NUMBERS),
    Op("UpperBound", "search_sorted", NUMBERS),
    Op("Where", "true_coordinates", ("bool", "float32", "int64", "uint8")),
    Formula("Coordinate", "x / integer(0) % integer(1)", types=("int32",), result="int64"),
    Op("ReverseSequence", "reverse_sequences", STORAGE, traits=Trait.CHECKS_DATA),
    Formula(
        "ReversedRow", REVERSED_ROW, ("count", "moment:int32"), ("int32", "int64"), ["row:int32"]
    ),
    Op(
        "Range",
        "range",
        FLOAT32 + INT64,
        "Tidx",
        host=["start", "limit", "delta"],
        bounds=Bounds.RANGE,
    ),
    Formula("FloatRange", FLOAT_RANGE, (), FLOAT32, ["value"]),
    Formula("IntegerRange", INTEGER_RANGE, (), INT64, ["value"]),
]
