"""What TensorFlow's own kernels for tensor lists lack on this device."""

from tools.op_table.rows import ELEMENTWISE, STORAGE, Op, Row

VARIANT = ("variant",)
UNLISTED = tuple(dtype for dtype in STORAGE if "float" not in dtype and dtype != "int64")
"""Without kernels for these, a loop would copy a whole list of masks to the host at each step."""

ROWS: list[Row] = [
    Op("AddN", "add_variants", VARIANT, traits=ELEMENTWISE),
    Op("ZerosLike", "zero_variant", VARIANT),
    Op("TensorListFromTensor", "list_from_tensor", UNLISTED, "element_dtype", ["element_shape"]),
    *(
        Op(name, "list_access", UNLISTED + VARIANT, "element_dtype", host, where="metadata")
        for name, host in {
            "TensorListGetItem": ["index", "element_shape"],
            "TensorListSetItem": ["index"],
            "TensorListPopBack": ["element_shape"],
        }.items()
    ),
]
