"""Assignments to resource variables. TensorFlow's own kernels for these fault on device memory."""

from tools.op_table.rows import NUMBERS, Formula, Op, Row

UPDATABLE = (*NUMBERS, "int32")

ROWS: list[Row] = [
    Op("AssignVariableOp", "assign_variable", attr="dtype", where="metadata"),
    Op("AssignAddVariableOp", "update_variable", UPDATABLE, "dtype"),
    Op("AssignSubVariableOp", "update_variable", UPDATABLE, "dtype"),
    Formula("AssignAddVariableOp", "x + y", ("x", "y"), UPDATABLE),
    Formula("AssignSubVariableOp", "x - y", ("x", "y"), UPDATABLE),
]
