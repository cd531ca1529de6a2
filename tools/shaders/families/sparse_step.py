"""A shader for each sparse optimizer step, from the formula of its dense form."""

from collections.abc import Iterator

from tools.op_table.rows import Formula
from tools.op_table.sparse_optimizers import STEPS
from tools.shaders.variant import Variant, element


def specialise(formula: Formula, dtype: str) -> Variant:
    names, variables = formula.inputs, formula.inputs[: len(formula.outputs)]
    loads = [
        f"float {name} = {name}_tensor().load({'cell' if name in variables else 0});"
        for name in names
        if name != "g"
    ]
    stores = [f"{name}_tensor().store(cell, {name});" for name in variables]
    lines = [
        "typealias V = float;",
        *(f"TENSOR({slot}, {element(dtype)}, {name}_tensor)" for slot, name in enumerate(names, 2)),
        f"ERROR_FLAG({len(names) + 2})",
        f"#define LOAD_ALL {' '.join(loads)}",
        f"#define STEP float {', '.join(formula.outputs)}; {' '.join(formula.body.splitlines())}",
        f"#define STORE_ALL {' '.join(stores)}",
    ]
    return Variant(f"sparse_step.{formula.name}.{dtype}", "sparse_step.slang", "\n".join(lines))


def variants() -> Iterator[Variant]:
    for formula in STEPS:
        for dtype in formula.types:
            yield specialise(formula, dtype)
