"""Ops that read and write rows by index."""

from tools.op_table.rows import FLOATS, NUMBERS, STORAGE, Op, Row
from tools.op_table.variables import UPDATABLE

# Unlike an int32 tensor, an int32 variable is in device memory.
STORED = (*STORAGE, "int32")
ARITHMETIC = ("Add", "Sub", "Max", "Min")

ROWS: list[Row] = [
    Op("Gather", "gather_tensor", STORAGE, "Tparams"),
    Op("GatherV2", "gather_tensor", STORAGE, "Tparams", host=["axis"]),
    Op("GatherNd", "gather_nd_tensor", STORAGE, "Tparams"),
    Op("ResourceGather", "gather_variable", STORED, "dtype"),
    Op("ResourceGatherNd", "gather_nd_variable", STORED, "dtype"),
    Op("ResourceScatterUpdate", "scatter_variable", STORED, "dtype"),
    Op("ResourceScatterMul", "scatter_variable", UPDATABLE, "dtype"),
    Op("ResourceScatterDiv", "scatter_variable", FLOATS, "dtype"),
    *(Op(f"ResourceScatter{how}", "scatter_variable", UPDATABLE, "dtype") for how in ARITHMETIC),
    Op("ResourceScatterNdUpdate", "scatter_nd_variable", STORED),
    *(Op(f"ResourceScatterNd{how}", "scatter_nd_variable", UPDATABLE) for how in ARITHMETIC),
    Op("TensorScatterUpdate", "scatter_nd_tensor", STORAGE),
    *(Op(f"TensorScatter{how}", "scatter_nd_tensor", NUMBERS) for how in ARITHMETIC),
    Op("ScatterNdNonAliasingAdd", "scatter_nd_tensor", NUMBERS),
    Op("ScatterNd", "scatter_nd_zeros", NUMBERS, host=["shape"]),
]
