"""Blocks, patches, diagonals and slice updates, of any plain dtype."""

from tools.op_table.movement import NOT_BOOL, SLICE
from tools.op_table.rows import IEEE_FLOATS, NUMBERS, STORAGE, Formula, Op, Row, Types
from tools.op_table.traits import Trait


def without(*dtypes: str) -> Types:
    return tuple(dtype for dtype in STORAGE if dtype not in dtypes)


# Some ops have CPU kernels, which give the errors, for fewer dtypes.
REAL = without("bool", "complex64", "complex128")
DIAGONAL = (*IEEE_FLOATS, "int64", "float64", "complex64", "complex128")

BLOCKS: list[Row] = [
    Op("SpaceToBatch", "space_to_batch", REAL, host=["paddings"]),
    Op("SpaceToBatchND", "space_to_batch", REAL, host=["block_shape", "paddings"]),
    Op("BatchToSpace", "batch_to_space", REAL, host=["crops"]),
    Op("BatchToSpaceND", "batch_to_space", REAL, host=["block_shape", "crops"]),
    Op("SpaceToDepth", "move_blocks_of_depth", STORAGE),
    Op("DepthToSpace", "move_blocks_of_depth", STORAGE),
    Op("ExtractImagePatches", "extract_patches", NOT_BOOL),
    Op("ExtractVolumePatches", "extract_patches", REAL),
    Op("MirrorPad", "mirror_pad", STORAGE, host=["paddings"]),
    Op("MirrorPadGrad", "mirror_pad_gradient", NUMBERS, host=["paddings"]),
    Op("Roll", "roll", STORAGE, host=["shift", "axis"]),
    Op("Reverse", "reverse_flagged", STORAGE, host=["dims"]),
    Op("ConjugateTranspose", "transpose", STORAGE, host=["perm"]),
    Formula("FlipTopBit", "x ^ 0x80000000", types=("uint32",)),
]

DIAGONALS: list[Row] = [
    Op("Diag", "tensor_diagonal", DIAGONAL),
    Op("DiagPart", "tensor_diagonal_part", DIAGONAL),
    *(
        row
        for name, types in (("Matrix", STORAGE), ("BatchMatrix", NOT_BOOL))
        for row in (
            Op(f"{name}BandPart", "matrix_band_part", types, host=["num_lower", "num_upper"]),
            Op(f"{name}Diag", "matrix_diagonal", types),
            Op(f"{name}DiagPart", "matrix_diagonal_part", types),
            Op(f"{name}SetDiag", "matrix_set_diagonal", types),
        )
    ),
    *(
        Op(f"Matrix{name}{version}", kernel, STORAGE, host=["k", *host])
        for version in ("V2", "V3")
        for name, kernel, host in (
            ("Diag", "matrix_diagonal", ("num_rows", "num_cols", "padding_value")),
            ("DiagPart", "matrix_diagonal_part", ("padding_value",)),
            ("SetDiag", "matrix_set_diagonal", ()),
        )
    ),
]

UPDATES: list[Row] = [
    Op("TensorStridedSliceUpdate", "update_strided_slice", STORAGE, host=SLICE),
    Op("ResourceStridedSliceAssign", "assign_strided_slice", STORAGE, host=SLICE),
    Op("Empty", "blank_tensor", STORAGE, "dtype", host=["shape"], traits=Trait.LEAVES_NO_TRACE),
    Op("ParallelConcat", "parallel_concat", STORAGE),
    Op("_ParallelConcatStart", "blank_tensor", STORAGE, "dtype"),
    Op("_ParallelConcatUpdate", "update_parallel_concat", STORAGE, traits=Trait.OVERWRITES_INPUT),
]

ROWS = BLOCKS + DIAGONALS + UPDATES
