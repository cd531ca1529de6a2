"""Reductions of the rows that share an id."""

from tools.op_table.rows import FLOATS, INT64, NUMBERS, Formula, Op, Row
from tools.op_table.traits import Trait

REDUCTIONS = ("Sum", "Prod", "Max", "Min")
COUNT = ["num_segments"]


def sparse(name: str) -> list[Row]:
    return [
        Op(name, "sparse_segments", FLOATS, traits=Trait.CHECKS_DATA),
        Op(
            f"{name}WithNumSegments",
            "sparse_segments",
            FLOATS,
            host=COUNT,
            traits=Trait.CHECKS_DATA,
        ),
        Op(
            f"{name}Grad",
            "sparse_segments_gradient",
            FLOATS,
            host=["output_dim0"],
            traits=Trait.CHECKS_DATA,
        ),
        Op(f"{name}GradV2", "sparse_segments_sparse_gradient", FLOATS, host=["dense_output_dim0"]),
    ]


ROWS: list[Row] = [
    *(
        Op(
            f"UnsortedSegment{how}",
            "unsorted_segments",
            NUMBERS,
            host=COUNT,
            traits=Trait.CHECKS_DATA,
        )
        for how in REDUCTIONS
    ),
    # The CPU has no kernels for these, which float64 would need on a card without it.
    *(Op(f"Segment{how}V2", "counted_segments", FLOATS + INT64, host=COUNT) for how in REDUCTIONS),
    *(
        Op(f"Segment{how}", "sorted_segments", NUMBERS, traits=Trait.CHECKS_DATA)
        for how in REDUCTIONS
    ),
    Op("SegmentMean", "sorted_segments", FLOATS, traits=Trait.CHECKS_DATA),
    *sparse("SparseSegmentSum"),
    *sparse("SparseSegmentMean"),
    *sparse("SparseSegmentSqrtN"),
    Formula(
        "SegmentShare",
        "divide(1, integer(0) != 0 ? square_root(max(x, 1)) : max(x, 1))",
        types=("float32",),
    ),
    Formula("RowDiffers", "x != y ? 1 : 0", ("x", "y"), ("int32",)),
]
