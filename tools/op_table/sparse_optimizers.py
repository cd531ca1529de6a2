"""Optimizer steps on some rows of a variable. They share the formulas of the dense steps."""

from dataclasses import replace

from tools.op_table import optimizers
from tools.op_table.rows import IEEE_FLOATS, Formula, Op, Row

NAMES = (
    *("Adadelta", "Adagrad", "AdagradV2", "CenteredRMSProp", "Ftrl", "FtrlV2", "KerasMomentum"),
    *("Momentum", "ProximalAdagrad", "ProximalGradientDescent", "RMSProp"),
)

# What the CPU asks of the sparse steps, and not of the dense ones.
FTRL = "(lr > 0 || integer(0) != 0 && lr == 0) && l1 >= 0 && l2 >= 0 && lr_power <= 0"
VALID = {"ApplyFtrl": FTRL, "ApplyFtrlV2": f"{FTRL} && shrinkage >= 0"}


def sparse_form(formula: Formula) -> Formula:
    formula = replace(formula, types=tuple(each for each in formula.types if each != "float64"))
    if formula.name.endswith("RMSProp"):
        return replace(formula, types=IEEE_FLOATS)  # As on the CPU.
    if formula.name not in VALID:
        return formula
    return replace(formula, body=f"if ({VALID[formula.name]}) {{ {formula.body} }} else fault();")


STEPS: list[Formula] = [
    sparse_form(row)
    for row in optimizers.ROWS
    if isinstance(row, Formula) and row.name.removeprefix("Apply") in NAMES
]

ROWS: list[Row] = [
    Op(
        f"{kind}Sparse{formula.name}",
        "apply_checked_sparse_step" if "fault()" in formula.body else "apply_sparse_step",
        formula.types,
    )
    for formula in STEPS
    for kind in (["Resource"] if "Keras" in formula.name else ["Resource", ""])
]
