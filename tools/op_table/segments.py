"""Reductions of the rows that share an id."""

from tools.op_table.rows import NUMBERS, Op, Row

REDUCTIONS = ("Sum", "Prod", "Max", "Min")
COUNT = ["num_segments"]

ROWS: list[Row] = [
    *(Op(f"UnsortedSegment{how}", "unsorted_segments", NUMBERS, host=COUNT) for how in REDUCTIONS),
]
