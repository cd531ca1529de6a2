"""The op table's formulas as Slang functions: the one source of every elementwise shader."""

import re
from dataclasses import dataclass
from functools import cache
from hashlib import sha256

from tools.dtypes import DTYPES
from tools.op_table import FORMULAS
from tools.op_table.rows import Formula
from tools.shaders.variant import Export, wide

MODULES = "colour complex convert double_functions doubles integers logarithms quantised special"
PRELUDE = "".join(f"import {module};\n" for module in MODULES.split()) + (
    "#define scalar(i) asfloat(constant##i)\n#define integer(i) asint(constant##i)\n"
)
ROUNDINGS = {
    "float16": "nearest_half(x)",
    "bfloat16": "PackedBfloat16.decode(PackedBfloat16.encode(x))",
}

# vkd3d drops DXIL's request for IEEE's rules, and its driver would then take NaN - NaN for 0.
GUARDED_DIFFERENCE = "(is_hlsl && asuint(a) == asuint(b) && !is_finite(a) ? not_a_number() : a - b)"
IS_HLSL = (
    "bool is_hlsl = false; __target_switch { case hlsl: is_hlsl = true; break; default: break; }"
)


@dataclass(frozen=True)
class Specialised:
    """A formula in one dtype."""

    name: str
    dtype: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    constants: int
    takes_position: bool
    can_fault: bool
    functions: tuple[Export, ...]
    """One for each output, then one that says whether it faults. Dtypes that compute alike share.

    Each takes the inputs, the constants' bits, and the position.
    """


def operand(declaration: str, dtype: str) -> tuple[str, str]:
    name, _, own = declaration.partition(":")
    return name, wide(dtype) if own == "wide" else own or dtype


def statements(formula: Formula, dtype: str) -> str:
    is_integer = "int" in dtype
    body = formula.for_integers if is_integer and formula.for_integers else formula.body
    body = body if formula.outputs else f"result = {body};"
    return f"if (y == 0) fault(); {body}" if is_integer and formula.divides else body


def specialise(formula: Formula, dtype: str) -> Specialised:
    inputs = [operand(each, dtype) for each in formula.inputs]
    outputs = [operand(each, dtype) for each in formula.outputs or [f"result:{formula.result}"]]
    body = statements(formula, dtype)
    constants = max(map(int, re.findall(r"\b(?:scalar|integer)\((\d)\)", body)), default=-1) + 1
    takes_position, can_fault = "position" in body, "fault()" in body
    macros = {
        "V": DTYPES[dtype].value_type,
        "exactly(x)": "x##l" if dtype == "float64" else "x",
        "rounded(x)": ROUNDINGS.get(dtype, "(x)"),
        "minus(a, b)": GUARDED_DIFFERENCE if DTYPES[dtype].value_type == "float" else "(a - b)",
        "width": str(8 * DTYPES[dtype].size),
        "fault()": "is_invalid = true",
    }
    macros = {key: text for key, text in macros.items() if re.search(rf"\b{stem(key)}\b", body)}
    parameters = [(DTYPES[kind].value_type, name) for name, kind in inputs]
    parameters += [("uint", f"constant{i}") for i in range(constants)]
    parameters += [("uint", "position")] * takes_position
    results = [(DTYPES[kind].value_type, name) for name, kind in outputs]
    results += [("bool", "is_invalid")] * can_fault

    def function(kind: str, result: str) -> Export:
        lines = [
            *(f"#define {key} {text}" for key, text in macros.items()),
            *(f"{kind} {name} = {{}};" for kind, name in results),
            *[IS_HLSL] * ("minus(a, b)" in macros),
            f"{{ {body} }}\nreturn {result};",
            *(f"#undef {stem(key)}" for key in macros),
        ]
        text = "\n".join(lines)
        digest = sha256(repr((kind, parameters, text)).encode()).hexdigest()[:12]
        return Export(f"formula_{digest}", kind, tuple(parameters), text)

    return Specialised(
        formula.name,
        dtype,
        tuple(kind for _, kind in inputs),
        tuple(kind for _, kind in outputs),
        constants,
        takes_position,
        can_fault,
        tuple(function(*each) for each in results),
    )


def stem(macro: str) -> str:
    return macro.partition("(")[0]


@cache
def all_formulas() -> list[Specialised]:
    """Sorted by name."""
    found = [specialise(formula, dtype) for formula in FORMULAS for dtype in formula.types]
    return sorted(found, key=lambda each: each.name)
