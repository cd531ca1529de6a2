"""Ops that read and write rows by index."""

from tools.op_table.rows import FLOATS, NUMBERS, STORAGE, Formula, Op, Row
from tools.op_table.traits import Trait
from tools.op_table.variables import BY_REFERENCE

ARITHMETIC = ("Add", "Sub", "Max", "Min")

ROWS: list[Row] = [
    Op("Gather", "gather_tensor", STORAGE, "Tparams", traits=Trait.CHECKS_DATA),
    Op("GatherV2", "gather_tensor", STORAGE, "Tparams", host=["axis"], traits=Trait.CHECKS_DATA),
    Op("GatherNd", "gather_nd_tensor", STORAGE, "Tparams", traits=Trait.CHECKS_DATA),
    Op(
        "ResourceGather",
        "gather_variable",
        STORAGE,
        "dtype",
        traits=Trait.CHECKS_DATA | Trait.LEAVES_NO_TRACE,
    ),
    Op(
        "ResourceGatherNd",
        "gather_nd_variable",
        STORAGE,
        "dtype",
        traits=Trait.CHECKS_DATA | Trait.LEAVES_NO_TRACE,
    ),
    Op("ResourceScatterUpdate", "scatter_variable", STORAGE, "dtype"),
    Op("ResourceScatterMul", "scatter_variable", NUMBERS, "dtype"),
    Op("ResourceScatterDiv", "scatter_variable", FLOATS, "dtype"),
    *(Op(f"ResourceScatter{how}", "scatter_variable", NUMBERS, "dtype") for how in ARITHMETIC),
    Op("ResourceScatterNdUpdate", "scatter_nd_variable", STORAGE),
    *(Op(f"ResourceScatterNd{how}", "scatter_nd_variable", NUMBERS) for how in ARITHMETIC),
    Op("ScatterUpdate", "scatter_variable", BY_REFERENCE),
    Op("ScatterDiv", "scatter_variable", FLOATS),
    *(Op(f"Scatter{how}", "scatter_variable", NUMBERS) for how in ("Mul", *ARITHMETIC)),
    Op("ScatterNdUpdate", "scatter_nd_variable", BY_REFERENCE),
    *(Op(f"ScatterNd{how}", "scatter_nd_variable", NUMBERS) for how in ARITHMETIC),
    Op("TensorScatterUpdate", "scatter_nd_tensor", STORAGE, traits=Trait.CHECKS_DATA),
    *(
        Op(f"TensorScatter{how}", "scatter_nd_tensor", NUMBERS, traits=Trait.CHECKS_DATA)
        for how in ARITHMETIC
    ),
    Op("ScatterNdNonAliasingAdd", "scatter_nd_tensor", NUMBERS, traits=Trait.CHECKS_DATA),
    Op("ScatterNd", "scatter_nd_zeros", NUMBERS, host=["shape"], traits=Trait.CHECKS_DATA),
    Op("InplaceUpdate", "scatter_in_place", STORAGE, traits=Trait.OVERWRITES_INPUT),
    Op("InplaceAdd", "scatter_in_place", NUMBERS, traits=Trait.OVERWRITES_INPUT),
    Op("InplaceSub", "scatter_in_place", NUMBERS, traits=Trait.OVERWRITES_INPUT),
    Formula(
        "WrappedRow", "x < 0 ? integer(0) - 1 - ~x % integer(0) : x % integer(0)", types=("int32",)
    ),
    Formula(
        "RowWithin",
        "x >= integer(0) && x - integer(0) < integer(1) ? x - integer(0) : -1",
        types=("int32",),
    ),
    Op("DynamicPartition", "partition", STORAGE, host=["partitions"]),
    Op("DynamicStitch", "stitch", STORAGE, host=["indices"]),
    Op("ParallelDynamicStitch", "stitch", STORAGE, host=["indices"]),
    Op("SparseSlice", "slice_entries", NUMBERS, host=["shape", "start", "size"]),
    Op("SparseSliceGrad", "slice_entries_gradient", FLOATS),
    Formula("Within", "x >= y && x - y <= z", ("x", "y", "z"), ("int64",), result="bool"),
    Op(
        "SparseToDense", "sparse_to_dense", STORAGE, host=["output_shape"], traits=Trait.CHECKS_DATA
    ),
    Op(
        "SparseTensorDenseAdd",
        "sparse_add_dense",
        NUMBERS,
        host=["a_shape"],
        traits=Trait.CHECKS_DATA,
    ),
    Op(
        "SparseTensorDenseMatMul",
        "sparse_times_dense",
        FLOATS,
        host=["a_shape"],
        traits=Trait.CHECKS_DATA,
    ),
    Op("SparseFillEmptyRows", "fill_empty_rows", NUMBERS, host=["dense_shape"]),
    Op("SparseFillEmptyRowsGrad", "fill_empty_rows_gradient", FLOATS),
]
