"""Assignments to variables. TensorFlow's own kernels for these fault on device memory."""

from tools.op_table.rows import NUMBERS, STORAGE, Op, Part, Row, Types

BY_REFERENCE: Types = (*NUMBERS, "bool", "complex64", "complex128", "uint32")
"""What TensorFlow lets a reference variable hold on a GPU."""

ROWS: list[Row] = [
    Op(
        "AssignVariableOp",
        "assign_variable",
        STORAGE,
        "dtype",
        where="metadata",
        fusion=Part("Assign"),
    ),
    Op("AssignAddVariableOp", "update_variable", NUMBERS, "dtype", fusion=Part("Update", "AddV2")),
    Op("AssignSubVariableOp", "update_variable", NUMBERS, "dtype", fusion=Part("Update", "Sub")),
    Op("Assign", "assign_reference", BY_REFERENCE, where="metadata"),
    Op("AssignAdd", "update_variable", NUMBERS),
    Op("AssignSub", "update_variable", NUMBERS),
    Op("RefSelect", "select_reference", BY_REFERENCE, host=["index"], where="metadata"),
]
