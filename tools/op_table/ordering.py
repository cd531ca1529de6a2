"""Ops that run along an axis: running totals, ranks and searches."""

from tools.op_table.rows import FLOATS, NUMBERS, Op, Row

ROWS: list[Row] = [
    Op("Cumsum", "cumulative", NUMBERS, host=["axis"]),
    Op("Cumprod", "cumulative", NUMBERS, host=["axis"]),
    Op("CumulativeLogsumexp", "cumulative", FLOATS, host=["axis"]),
]
