"""Non-maximum suppression."""

from tools.op_table.rows import SINGLE, Formula, Op, Row

LIMITS = ["max_output_size", "iou_threshold", "score_threshold", "soft_nms_sigma"]
FLOAT_LIMITS = {"T_threshold": SINGLE}
# The CPU's order of equal scores follows from no rule, and it ranks its padding as a score of -1.
# integer(0) is the picks of a class, and integer(1) how many classes have boxes of their own.
DETECTION = """
    bool exists = pick >= 0;
    if (exists && (score == next || score <= -1)) fault();
    int own_class = order / integer(0);
    row = exists ? pick * integer(1) + (integer(1) > 1 ? own_class : 0) : -1;
    kept = exists ? score : 0;
    label = exists ? float(own_class) : 0;
"""

ROWS: list[Row] = [
    Op("NonMaxSuppressionV2", "suppress_boxes", SINGLE, host=LIMITS[:2], also=FLOAT_LIMITS),
    Op("NonMaxSuppressionV3", "suppress_boxes", SINGLE, host=LIMITS[:3], also=FLOAT_LIMITS),
    Op("NonMaxSuppressionV4", "suppress_boxes", SINGLE, host=LIMITS[:3], also=FLOAT_LIMITS),
    Op("NonMaxSuppressionV5", "suppress_boxes", SINGLE, host=LIMITS),
    Op(
        "CombinedNonMaxSuppression",
        "suppress_boxes_by_class",
        host=["max_output_size_per_class", "max_total_size", *LIMITS[1:3]],
    ),
    Formula(
        "Detection",
        DETECTION,
        ("score", "next", "pick:int32", "order:int32"),
        SINGLE,
        ["row:int32", "kept", "label"],
    ),
    Formula("IsPicked", "x >= 0 ? 1 : 0", types=("int32",)),
    Formula("PickOrZero", "max(x, 0)", types=("int32",)),
    Formula("ScoreOrZero", "pick >= 0 ? x : 0", ("x", "pick:int32"), SINGLE),
    Formula("InUnitSquare", "maximum(minimum(x, 1), 0)", types=SINGLE),
]
