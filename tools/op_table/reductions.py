"""Reductions, and the softmax family that is composed from them."""

from tools.op_table.rows import BOOL, NUMBERS, REALS, Formula, Op, Part, Row
from tools.op_table.traits import Bounds, Trait

AXES = ["reduction_indices"]

ROWS: list[Row] = [
    Op("Sum", "reduction", NUMBERS, host=AXES, fusion=Part("Reduction")),
    Op("Prod", "reduction", NUMBERS, host=AXES),
    Op("Max", "reduction", NUMBERS, host=AXES, fusion=Part("Reduction", fold="Max")),
    Op("Min", "reduction", NUMBERS, host=AXES, fusion=Part("Reduction", fold="Min")),
    Op("Mean", "reduction", REALS, host=AXES, fusion=Part("Mean")),
    Op("EuclideanNorm", "reduction", REALS, host=AXES),
    Op("All", "reduction", host=AXES, fusion=Part("Reduction", fold="Min")),
    Op("Any", "reduction", host=AXES, fusion=Part("Reduction", fold="Max")),
    Op("ArgMax", "arg_reduction", NUMBERS + BOOL, host=["dimension"], bounds=Bounds.POSITION),
    Op("ArgMin", "arg_reduction", NUMBERS + BOOL, host=["dimension"], bounds=Bounds.POSITION),
    Op("L2Loss", "l2_loss", REALS, fusion=Part("HalfSquares")),
    Op("Softmax", "softmax", REALS),
    Op("LogSoftmax", "softmax", REALS),
    Op("SoftmaxCrossEntropyWithLogits", "cross_entropy", REALS),
    Op(
        "SparseSoftmaxCrossEntropyWithLogits",
        "sparse_cross_entropy",
        REALS,
        traits=Trait.CHECKS_DATA,
    ),
    Formula("Softmax", "divide(exponential(x - peak), total)", ("x", "peak", "total:wide"), REALS),
    Formula("LogSoftmax", "(x - peak) - logarithm(total)", ("x", "peak", "total:wide"), REALS),
    Formula(
        "CrossEntropy",
        "loss = label * (logarithm(total) - (x - peak));"
        "slope = divide(exponential(x - peak), total) - label;",
        ("x", "peak", "total:wide", "label"),
        REALS,
        outputs=("loss:wide", "slope"),
    ),
    Formula(
        "SparseCrossEntropy",
        "bool valid = label >= 0 && label < integer(0); if (!valid) fault();"
        "loss = !valid ? not_a_number() : label == cell ? logarithm(total) - (x - peak) : 0;"
        "slope = divide(exponential(x - peak), total) - (label == cell ? 1 : 0);",
        ("x", "peak", "total:wide", "label:int64", "cell:int32"),
        REALS,
        outputs=("loss:wide", "slope"),
    ),
]
