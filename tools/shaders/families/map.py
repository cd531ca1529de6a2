"""Shaders for single formulas, which are built ahead so that an op need not wait for a compiler."""

from collections.abc import Iterator

from tools.shaders import formulas
from tools.shaders.formulas import Specialised
from tools.shaders.variant import BITS, Needs, Variant, element, variant

# Where kernels are linked, and not compiled, only these are: they save an eager op its planning.
COMMON = {"Copy", "Fill", "AddV2", "Sub", "Mul", "RealDiv", "Square", "Sqrt", "Relu", "ReluGrad"}


def ahead_of_time(formula: Specialised) -> Variant:
    kinds = [element(dtype) for dtype in formula.inputs + formula.outputs]
    inputs, outputs = range(len(formula.inputs)), range(len(formula.inputs), len(kinds))
    arguments = [f"t{slot}_lanes[lane]" for slot in inputs]
    arguments += [f"p.constants[{i // 4}][{i % 4}]" for i in range(formula.constants)]
    arguments += ["position"] * formula.takes_position
    calls = [f"{function.symbol}({', '.join(arguments)})" for function in formula.functions]
    macros = {
        "OPERANDS": [str(len(kinds))],
        "LOAD_ALL": [f"LOAD({slot}, t{slot})" for slot in inputs]
        + [f"{kinds[slot]}.Value t{slot}_lanes[4] = {{}};" for slot in outputs],
        "APPLY": [f"t{slot}_lanes[lane] = {call};" for slot, call in zip(outputs, calls)]
        + [f"if ({calls[-1]}) fault();"] * formula.can_fault,
        "STORE_ALL": [f"STORE({slot}, t{slot})" for slot in outputs],
    }
    lines = [
        formulas.PRELUDE,
        *(function.definition for function in dict.fromkeys(formula.functions)),
        *(f"TENSOR({slot}, {kind}, t{slot}_tensor)" for slot, kind in enumerate(kinds)),
        f"ERROR_FLAG({len(kinds)})",
        *(f"#define {name} {' '.join(parts)}" for name, parts in macros.items()),
    ]
    is_common = formula.name in COMMON and formula.dtype in ("float32", "uint32")
    needs = Needs(float64="Float64" in kinds, cannot_link=not is_common)
    return Variant(f"map.{formula.name}.{formula.dtype}", "map.slang", "\n".join(lines), needs)


def variants() -> Iterator[Variant]:
    yield from map(ahead_of_time, formulas.all_formulas())
    for bits in BITS:
        yield variant(f"transpose.{bits}", "transpose.slang", T=bits)
