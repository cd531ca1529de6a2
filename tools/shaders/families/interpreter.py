"""The shaders that run fused ops."""

from collections.abc import Iterator, Sequence

from tools.op_table import FORMULAS, MAPS
from tools.op_table.fusible import FUSIBLE
from tools.op_table.rows import BOOL, Formula
from tools.shaders.variant import Variant, shared_constants

LIMITS = shared_constants("fused/interpreter_parameters.h")
REGISTERS, INPUTS, OUTPUTS = LIMITS["kRegisters"], LIMITS["kInputSlots"], LIMITS["kOutputSlots"]
TOTALS, TENSORS = LIMITS["kTotals"], INPUTS + OUTPUTS
FORMULA_OF = {each.name: each for each in FORMULAS if {"float32", "bool"} & set(each.types)}
MOVES = ("a = y;", "held = y;", "EACH_ITEM a[t] = select(x[t] != 0, held[t], y[t]);")


def choose(key: str, cases: Sequence[str], first: int = 0) -> str:
    """A tree of tests, as some drivers try a switch's cases one by one."""
    if len(cases) == 1:
        return cases[0]
    half = len(cases) // 2
    low, high = choose(key, cases[:half], first), choose(key, cases[half:], first + half)
    return f"if ({key} < {first + half}) {{ {low} }} else {{ {high} }}"


def function(formula: Formula) -> str:
    kind, test = ("bool", " != 0") if formula.types == BOOL else ("float", "")
    names = " ".join(f"{kind} {name} = in{i}{test};" for i, name in enumerate(formula.inputs))
    return f"float {formula.name}(float in0, float in1) {{ {names} return float({formula.body}); }}"


def formula_rows() -> Iterator[str]:
    """Each formula as a FusibleFormula of plugin/primitives/fused/interpreter.h."""
    for name in FUSIBLE:
        broadcasts = name not in MAPS or MAPS[name].broadcasts
        yield f'{{"{name}", {broadcasts:d}, {FORMULA_OF[name].result == "bool":d}}},'


def definitions(inputs: range, outputs: range) -> str:
    """What machine.slang needs, for a shader that reads and writes these bindings."""

    def for_total(key: str, text: str) -> str:
        return choose(key, [text.format(f"totals.values[{i}]") for i in range(TOTALS)], REGISTERS)

    def for_slot(action: str, slots: range) -> str:
        cases = [f"{action}(t{i}_words, bytes, count, bits);" for i in slots]
        return choose("slot", cases, slots.start)

    macros = {
        "READ_REGISTER": choose("source", [f"b = r[{i}];" for i in range(REGISTERS)]),
        "WRITE_REGISTER": choose("keep", [f"r[{i}] = a;" for i in range(REGISTERS)]),
        "READ_TOTAL": for_total("source", "EACH_ITEM b[t] = {};"),
        "TAKE_TOTAL": for_total("keep", "total = {};"),
        "WRITE_TOTAL": for_total("keep", "{} = total;"),
        "FETCH": for_slot("fetch", inputs),
        "PUT": for_slot("put", outputs),
        "OPERATE": choose("operation", [*MOVES, *(f"EACH_LANE({name})" for name in FUSIBLE)]),
    }
    lines = [
        "typealias V = float;",
        *(f"TENSOR({slot}, Uint32, t{slot})" for slot in range(TENSORS)),
        *(function(FORMULA_OF[name]) for name in FUSIBLE),
        *(f"#define {name} {text}" for name, text in macros.items()),
    ]
    return "\n".join(lines)


def variants() -> Iterator[Variant]:
    apart = definitions(range(INPUTS), range(INPUTS, TENSORS))
    together = definitions(range(TENSORS), range(LIMITS["kReadOnlyBatchSlots"], TENSORS))
    shaders = {"interpreter": apart, "interpreter_lines": apart, "interpreter_batch": together}
    for name, text in shaders.items():
        for items in (1, LIMITS["kMostItemsSideBySide"]):
            count = f"static const int items = {items};\n"
            yield Variant(f"{name}.{items}", f"{name}.slang", count + text)
