"""Ops that make, slice, join and reorder tensors, and so work on any plain dtype."""

from tools.op_table.rows import NUMBERS, STORAGE, Formula, Op, Part, Row

BITS = ("bits8", "bits16", "bits32", "bits64")
NOT_BOOL = tuple(dtype for dtype in STORAGE if dtype != "bool")
INDICES = ("int64", "int32", "uint8")
SLICE = ["begin", "end", "strides"]

ROWS: list[Row] = [
    Formula("Copy", "x", types=BITS, updates=True),
    Formula("Fill", "constant()", (), BITS),
    Formula("Where", "condition ? x : y", ("condition:bool", "x", "y"), BITS),
    Formula("Iota", "int(position)", (), ("int32",)),
    Formula("IsHot", "int64_t(index) == cell", ("index", "cell:int32"), INDICES, result="bool"),
    Op("Fill", "fill_shape", STORAGE, host=["dims"], fusion=Part("Fill")),
    Op("ZerosLike", "zeros_like", STORAGE, fusion=Part("ZerosLike")),
    Op("OnesLike", "ones_like", STORAGE, fusion=Part("OnesLike")),
    Op("Bitcast", "bitcast", NOT_BOOL, also={"type": (*NOT_BOOL, "int32")}, where="metadata"),
    Op("Snapshot", "deep_copy", STORAGE),
    Op("DeepCopy", "deep_copy", STORAGE),
    Op("Copy", "deep_copy", (*STORAGE, "int32")),  # The debugger's.
    Op("BroadcastTo", "broadcast_to", STORAGE, host=["shape"], fusion=Part("Broadcast")),
    Op("Tile", "tile", STORAGE, host=["multiples"], fusion=Part("Tile")),
    Op("Transpose", "transpose", STORAGE, host=["perm"]),
    Op("ReverseV2", "reverse", STORAGE, host=["axis"]),
    Op("Pad", "pad", STORAGE, host=["paddings"]),
    Op("PadV2", "pad", STORAGE, host=["paddings", "constant_values"]),
    Op("Slice", "slice", STORAGE, host=["begin", "size"]),
    Op("StridedSlice", "strided_slice", STORAGE, host=SLICE),
    Op("StridedSliceGrad", "strided_slice_gradient", STORAGE, host=["shape", *SLICE]),
    Op("Concat", "concat_axis_first", STORAGE, host=["concat_dim"]),
    Op("ConcatV2", "concat_axis_last", STORAGE, host=["axis"]),
    Op("Pack", "pack", STORAGE, fusion=Part("Pack")),
    Op("Unpack", "unpack", STORAGE),
    Op("Split", "split", STORAGE, host=["split_dim"]),
    Op("SplitV", "split_sizes", STORAGE, host=["size_splits", "split_dim"]),
    Op("OneHot", "one_hot", (*NUMBERS, "bool"), host=["depth"], also={"TI": INDICES}),
]
