"""Assignments to resource variables. TensorFlow's own kernels for these fault on device memory."""

from tools.op_table.rows import NUMBERS, Formula, Op, Row

ROWS: list[Row] = [
    Op("AssignVariableOp", "assign_variable", attr="dtype", where="metadata"),
    Op("AssignAddVariableOp", "update_variable", NUMBERS, "dtype"),
    Op("AssignSubVariableOp", "update_variable", NUMBERS, "dtype"),
    Formula("AssignAddVariableOp", "x + y", ("x", "y"), NUMBERS),
    Formula("AssignSubVariableOp", "x - y", ("x", "y"), NUMBERS),
]
