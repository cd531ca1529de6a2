"""What the kernels for int32 data need, beyond the shaders that indices have anyway."""

from collections.abc import Iterator

from tools.shaders.families.reduce import reduction
from tools.shaders.variant import Variant, variant

LOWEST, HIGHEST = "(-0x7fffffff - 1)", "0x7fffffff"
REDUCTIONS = {
    "sum": ("a + b", "0"),
    "product": ("a * b", "1"),
    "max": ("max(a, b)", LOWEST),
    "min": ("min(a, b)", HIGHEST),
}


def variants() -> Iterator[Variant]:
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
