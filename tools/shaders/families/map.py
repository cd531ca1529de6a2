"""A shader for each formula of the op table, in each of its dtypes."""

from collections.abc import Iterator

from tools.op_table import FORMULAS
from tools.op_table.movement import BITS
from tools.op_table.rows import Formula
from tools.shaders.variant import Variant, element, variant, wide


def operand(declaration: str, dtype: str) -> tuple[str, str]:
    name, _, own = declaration.partition(":")
    return name, element(wide(dtype) if own == "wide" else own or dtype)


def specialise(formula: Formula, dtype: str) -> Variant:
    inputs = [operand(each, dtype) for each in formula.inputs]
    outputs = [operand(each, dtype) for each in formula.outputs or [f"result:{formula.result}"]]
    operands = inputs + outputs
    body = formula.body if formula.outputs else f"result = {formula.body};"
    macros = {
        "OPERANDS": [str(len(operands))],
        "LOAD_ALL": [f"LOAD({slot}, {name})" for slot, (name, _) in enumerate(inputs)]
        + [f"{kind}.Value {name}_lanes[4];" for name, kind in outputs],
        "APPLY": [f"{kind}.Value {name} = {name}_lanes[lane];" for name, kind in inputs]
        + [f"{kind}.Value {name};" for name, kind in outputs]
        + ["{", *body.splitlines(), "}"]
        + [f"{name}_lanes[lane] = {name};" for name, _ in outputs],
        "STORE_ALL": [
            f"STORE({slot}, {name})" for slot, (name, _) in enumerate(outputs, len(inputs))
        ],
    }
    if formula.updates:
        macros["UPDATES"] = []
    if formula.exact_in_half and dtype == "float16":
        loads = [f"LOAD_HALVES({slot}, {name})" for slot, (name, _) in enumerate(inputs)]
        macros["APPLY_TO_HALVES"] = [*loads, f"STORE_HALVES({len(inputs)}, {formula.body})"]
    lines = [
        *(f"import {module};" for module in formula.modules),
        f"typealias V = {element(dtype)}.Value;",
        *(f"TENSOR({slot}, {kind}, {name}_tensor)" for slot, (name, kind) in enumerate(operands)),
        f"VERDICT({len(operands)})",
        *(f"#define {name} {' '.join(parts)}" for name, parts in macros.items()),
    ]
    return Variant(f"map.{formula.name}.{dtype}", "map.slang", "\n".join(lines))


def variants() -> Iterator[Variant]:
    for formula in FORMULAS:
        for dtype in formula.types:
            yield specialise(formula, dtype)
    for bits in BITS:
        yield variant(f"transpose.{bits}", "transpose.slang", T=bits)
