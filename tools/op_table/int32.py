"""The kernels that keep int32 in device memory, where TensorFlow's own have it on the host.

A graph asks for one by its label, as plugin/rewrites/int32_data.cc decides. Each is the kernel that
the op has for int64.
"""

from collections.abc import Iterator
from dataclasses import replace

from tools.op_table.rows import Formula, Op

FORMULAS: list[str] = """
    Add AddV2 Sub Mul FloorDiv FloorMod Maximum Minimum Neg Abs Sign Square Equal NotEqual Less
    LessEqual Greater GreaterEqual BitwiseAnd BitwiseOr BitwiseXor Invert LeftShift RightShift
    ClipByValue
""".split()  # noqa: SIM905
OTHERS: list[str] = """
    AddN Sum Prod Max Min ArgMax ArgMin Cumsum Cumprod TopKV2 LowerBound UpperBound Where
    UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin
    ScatterNd TensorScatterUpdate TensorScatterAdd TensorScatterSub TensorScatterMax
    TensorScatterMin Gather GatherV2 GatherNd Select SelectV2 OneHot Range Fill ZerosLike OnesLike
    Snapshot BroadcastTo Tile Transpose ReverseV2 ReverseSequence Roll Pad PadV2 MirrorPad Slice
    StridedSlice TensorStridedSliceUpdate ConcatV2 Pack Unpack Split SplitV MatrixBandPart
    MatrixDiagV3 MatrixDiagPartV3 MatrixSetDiagV3 SpaceToDepth DepthToSpace Bincount DenseBincount
""".split()  # noqa: SIM905


def on_device(ops: list[Op]) -> Iterator[Op]:
    for op in ops:
        if op.name == "Cast" and "int32" in op.types:
            yield replace(op, types=("int32",), host=())
        elif op.name == "Bitcast":
            yield replace(op, types=("int32", "uint32"))  # Constants come as uint32.
        elif op.name in (*FORMULAS, *OTHERS) and "int64" in op.types:
            yield replace(op, types=("int32",))
    yield Op("Cast", "cast", ("int32",), "SrcT", also={"DstT": ("int64",)})


def with_int32(formula: Formula) -> Formula:
    has_kernel = formula.name in (*FORMULAS, "Add3", "Add4", "IntegerRange", "FallingKey")
    if has_kernel and "int64" in formula.types and "int32" not in formula.types:
        return replace(formula, types=(*formula.types, "int32"))
    return formula
