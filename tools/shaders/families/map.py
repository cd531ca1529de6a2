"""A shader for each formula of the op table, in each of its dtypes.

In float64, formulas with the same operands share a shader, which is told which one to apply.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from tools.op_table import FORMULAS
from tools.op_table.movement import BITS
from tools.op_table.rows import Formula
from tools.shaders.variant import Needs, Variant, element, variant, wide

MOST_SHARING = 20
"""A driver compiles the whole of a shader before the first use of any formula in it."""
DOUBLE_SPELLINGS = {
    r"\bfloat\b": "double",
    r"\b\d+\.\d+\b": r"\g<0>l",
    r"\bscalar\(\d\)": r"double(\g<0>)",
    r"\bfloor\b": "round_down",
    r"\bceil\b": "round_up",
    r"\binfinity\b": "double_infinity",
    r"\bnot_a_number\b": "double_nan",
}


def operand(declaration: str, dtype: str) -> tuple[str, str]:
    name, _, own = declaration.partition(":")
    return name, element(wide(dtype) if own == "wide" else own or dtype)


def spelt_out(formula: Formula) -> Formula:
    """As statements that assign to named outputs."""
    if formula.outputs:
        return formula
    return replace(formula, body=f"result = {formula.body};", outputs=[f"result:{formula.result}"])


def specialise(formula: Formula, dtype: str) -> Variant:
    helpers = []
    if formula.in_16_bits and wide(dtype) != dtype:
        formula, kind = replace(formula, body=formula.in_16_bits), f"Packed{element(dtype)}"
        helpers = [f"float rounded(float x) {{ return {kind}.decode({kind}.encode(x)); }}"]
    inputs = [operand(each, dtype) for each in formula.inputs]
    outputs = [operand(each, dtype) for each in spelt_out(formula).outputs]
    operands = inputs + outputs
    body = spelt_out(formula).body
    macros = {
        "OPERANDS": [str(len(operands))],
        "LOAD_ALL": [f"LOAD({slot}, {name})" for slot, (name, _) in enumerate(inputs)]
        + [f"{kind}.Value {name}_lanes[4] = {{}};" for name, kind in outputs],
        "APPLY": [f"{kind}.Value {name} = {name}_lanes[lane];" for name, kind in inputs]
        + [f"{kind}.Value {name};" for name, kind in outputs]
        + ["{", *body.splitlines(), "}"]
        + [f"{name}_lanes[lane] = {name};" for name, _ in outputs],
        "STORE_ALL": [
            f"STORE({slot}, {name})" for slot, (name, _) in enumerate(outputs, len(inputs))
        ],
    }
    if formula.exact_in_half and dtype == "float16":
        loads = [f"LOAD_HALVES({slot}, {name})" for slot, (name, _) in enumerate(inputs)]
        macros["APPLY_TO_HALVES"] = [*loads, f"STORE_HALVES({len(inputs)}, {formula.body})"]
    lines = [
        *(f"import {module};" for module in formula.modules),
        f"typealias V = {element(dtype)}.Value;",
        *(f"TENSOR({slot}, {kind}, {name}_tensor)" for slot, (name, kind) in enumerate(operands)),
        *helpers,
        f"ERROR_FLAG({len(operands)})",
        *(f"#define {name} {' '.join(parts)}" for name, parts in macros.items()),
    ]
    needs = Needs(float64=any(kind == "Float64" for _, kind in operands))
    return Variant(f"map.{formula.name}.{dtype}", "map.slang", "\n".join(lines), needs)


def shared(name: str, formulas: Sequence[Formula]) -> Formula:
    """Applies the formula that `integer(7)` names. Spare outputs repeat that formula's last."""

    def numbered(stem: str, lists: list[Sequence[str]]) -> list[str]:
        kinds = [each.partition(":")[2] for each in max(lists, key=len)]
        return [f"{stem}{slot}:{kind}" for slot, kind in enumerate(kinds)]

    inputs = numbered("input", [each.inputs for each in formulas])
    outputs = numbered("output", [each.outputs for each in formulas])

    def block(formula: Formula) -> str:
        given = [operand(each, "float64") for each in formula.inputs]
        made = [operand(each, "float64") for each in formula.outputs]
        body = formula.body
        for pattern, spelling in DOUBLE_SPELLINGS.items():
            body = re.sub(pattern, spelling, body)
        lines = [
            *(f"{kind}.Value {name} = input{slot};" for slot, (name, kind) in enumerate(given)),
            *(f"{kind}.Value {name};" for name, kind in made),
            body,
            *(f"output{i} = {made[min(i, len(made) - 1)][0]};" for i in range(len(outputs))),
        ]
        return f"{{ {' '.join(lines)} }}"

    cases = [f"if (integer(7) == {i}) {block(each)}" for i, each in enumerate(formulas[:-1])]
    body = " else ".join([*cases, block(formulas[-1])])
    return Formula(name, body, inputs, outputs=outputs, modules=["double_functions"])


@cache
def double_shaders() -> list[tuple[Formula, list[Formula]]]:
    """Each shared formula, with its members."""
    families: dict[object, list[Formula]] = defaultdict(list)
    for formula in FORMULAS:
        if "float64" in formula.types:
            member = spelt_out(formula)
            kinds = [operand(each, "float64")[1] for each in (*member.inputs, *member.outputs)]
            # The optimizers' steps differ only in how many operands they have.
            is_step = formula.name.startswith("Apply")
            families["steps" if is_step else (len(member.inputs), *kinds)].append(member)
    groups = [
        family[first : first + MOST_SHARING]
        for family in families.values()
        for first in range(0, len(family), MOST_SHARING)
    ]
    return [(shared(f"{group[0].name}AndOthers", group), group) for group in groups]


def double_formula_rows() -> list[str]:
    """Each as a DoubleFormula of plugin/primitives/elementwise/map.h, sorted by name."""
    return sorted(
        f'{{"{member.name}", "{whole.name}", {case}, {len(whole.inputs)}, {len(whole.outputs)}}},'
        for whole, members in double_shaders()
        for case, member in enumerate(members)
    )


def variants() -> Iterator[Variant]:
    for formula in FORMULAS:
        for dtype in formula.types:
            if dtype != "float64":
                yield specialise(formula, dtype)
    for whole, _ in double_shaders():
        yield specialise(whole, "float64")
    for bits in BITS:
        yield variant(f"transpose.{bits}", "transpose.slang", T=bits)
