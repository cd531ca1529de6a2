"""Ops that make, slice, join and reorder tensors, and so work on any plain dtype."""

from tools.op_table.rows import CASTABLE, NUMBERS, STORAGE, Formula, Op, Part, Row
from tools.op_table.traits import Bounds, Trait

WORDS = ("uint8", "uint16", "uint32", "uint64")
"""What elements are moved as."""
NOT_BOOL = tuple(dtype for dtype in STORAGE if dtype != "bool")
INDICES = ("int64", "int32", "uint8")
SLICE = ["begin", "end", "strides"]

ROWS: list[Row] = [
    Formula("Copy", "x", types=WORDS),
    Formula("Fill", "V(integer(0))", (), WORDS[:-1]),
    Formula("Fill", "V(integer(0), integer(1))", (), WORDS[-1:]),
    Formula(
        "Where",
        "condition ? x : y",
        ("condition:bool", "x", "y"),
        (*CASTABLE, "uint64", "complex64"),
    ),
    Formula("Iota", "int(position)", (), ("int32",)),
    Formula("IsHot", "int64_t(index) == cell", ("index", "cell:int32"), INDICES, result="bool"),
    Op(
        "Fill",
        "fill_shape",
        STORAGE,
        host=["dims"],
        fusion=Part("Fill"),
        traits=Trait.NEVER_SHRINKS,
        bounds=Bounds.OF_INPUTS,
    ),
    Op("ZerosLike", "zeros_like", STORAGE, fusion=Part("ZerosLike")),
    Op("OnesLike", "ones_like", STORAGE, fusion=Part("OnesLike")),
    Op("Bitcast", "bitcast", NOT_BOOL, also={"type": (*NOT_BOOL, "int32")}, where="metadata"),
    Op("Snapshot", "deep_copy", STORAGE, traits=Trait.NEVER_SHRINKS, bounds=Bounds.OF_INPUTS),
    Op("DeepCopy", "deep_copy", STORAGE, bounds=Bounds.OF_INPUTS),
    Op("Copy", "deep_copy", (*STORAGE, "int32")),  # The debugger's.
    Op(
        "BroadcastTo",
        "broadcast_to",
        STORAGE,
        host=["shape"],
        fusion=Part("Broadcast"),
        bounds=Bounds.OF_INPUTS,
    ),
    Op(
        "Tile",
        "tile",
        STORAGE,
        host=["multiples"],
        fusion=Part("Tile"),
        traits=Trait.NEVER_SHRINKS,
        bounds=Bounds.OF_INPUTS,
    ),
    Op(
        "Transpose",
        "transpose",
        STORAGE,
        host=["perm"],
        traits=Trait.NEVER_SHRINKS,
        bounds=Bounds.OF_INPUTS,
    ),
    Op(
        "ReverseV2",
        "reverse",
        STORAGE,
        host=["axis"],
        traits=Trait.NEVER_SHRINKS,
        bounds=Bounds.OF_INPUTS,
    ),
    Op("Pad", "pad", STORAGE, host=["paddings"]),
    Op("PadV2", "pad", STORAGE, host=["paddings", "constant_values"]),
    Op("Slice", "slice", STORAGE, host=["begin", "size"], bounds=Bounds.OF_INPUTS),
    Op("StridedSlice", "strided_slice", STORAGE, host=SLICE, bounds=Bounds.OF_INPUTS),
    Op("StridedSliceGrad", "strided_slice_gradient", STORAGE, host=["shape", *SLICE]),
    Op("Concat", "concat_axis_first", STORAGE, host=["concat_dim"]),
    Op(
        "ConcatV2",
        "concat_axis_last",
        STORAGE,
        host=["axis"],
        traits=Trait.NEVER_SHRINKS,
        bounds=Bounds.OF_INPUTS,
    ),
    Op(
        "Pack",
        "pack",
        STORAGE,
        fusion=Part("Pack"),
        traits=Trait.NEVER_SHRINKS,
        bounds=Bounds.OF_INPUTS,
    ),
    Op("Unpack", "unpack", STORAGE, bounds=Bounds.OF_INPUTS),
    Op("Split", "split", STORAGE, host=["split_dim"], bounds=Bounds.OF_INPUTS),
    Op(
        "SplitV", "split_sizes", STORAGE, host=["size_splits", "split_dim"], bounds=Bounds.OF_INPUTS
    ),
    Op("OneHot", "one_hot", (*NUMBERS, "bool"), host=["depth"], also={"TI": INDICES}),
]
