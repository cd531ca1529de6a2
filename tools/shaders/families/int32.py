"""What the kernels for int32 data need, beyond the shaders that indices have anyway."""

from collections.abc import Iterator
from dataclasses import replace

from tools.op_table import FORMULAS, int32
from tools.shaders.families.map import specialise
from tools.shaders.families.reduce import reduction
from tools.shaders.variant import Variant, variant

LOWEST, HIGHEST = "(-0x7fffffff - 1)", "0x7fffffff"
SHIFT = "uint(clamp(y, 0, 31))"
# Where int64's formula will not do. A quotient is worked out in 64 bits, as LOWEST / -1 overflows.
BODIES = {
    "FloorDiv": "int(floor_divide(int64_t(x), int64_t(y)))",
    "FloorMod": "int(floor_modulo(int64_t(x), int64_t(y)))",
    "Maximum": "max(x, y)",
    "Minimum": "min(x, y)",
    "ClipByValue": "max(min(x, high), low)",
    "LeftShift": f"int(uint(x) << {SHIFT})",
    "RightShift": f"x >> {SHIFT}",
    "IntegerRange": "value = integer(0) + int(position) * integer(2);",
}
REDUCTIONS = {
    "sum": ("a + b", "0"),
    "product": ("a * b", "1"),
    "max": ("max(a, b)", LOWEST),
    "min": ("min(a, b)", HIGHEST),
}


def variants() -> Iterator[Variant]:
    names = {*int32.FORMULAS, "Add3", "Add4", "IntegerRange", "FallingKey"}
    for formula in FORMULAS:
        if formula.name in names and "int64" in formula.types and "int32" not in formula.types:
            yield specialise(replace(formula, body=BODIES.get(formula.name, formula.body)), "int32")
    for name, (combine, identity) in REDUCTIONS.items():
        yield from reduction(name, "int32", "int32", combine, identity)
    for name, better, worst in (("max", ">", LOWEST), ("min", "<", HIGHEST)):
        for index in ("int32", "int64"):
            yield variant(
                f"arg_reduce.{name}.int32.{index}",
                "arg_reduce.slang",
                T="int32",
                Out=index,
                Compared="int32",
                BETTER=better,
                WORST=worst,
            )
    yield variant("scatter.int32", "scatter.slang", T="int32", Wide="int32", FLOATING=0)
