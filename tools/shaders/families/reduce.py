"""Reductions. A pass over 16-bit floats may read or write float32, as partial sums are."""

from collections.abc import Iterator
from itertools import product

from tools.dtypes import DTYPES
from tools.op_table.rows import FLOAT_PASSES, FLOATS, REALS
from tools.shaders.variant import Variant, contracting, variant, wide

LARGEST_INT64 = "int64_t(0x7fffffffffffffff)"
SMALLEST_INT64 = f"(-{LARGEST_INT64} - 1)"
LARGEST = {dtype: f"{DTYPES[dtype].largest:.9e}" for dtype in FLOATS}
LARGEST["float64"] = "from_bits((uint64_t(0x7ff) << 52) - 1)"

# The combination, and its identity for floats and for int64.
ARITHMETIC = {
    "sum": ("a + b", "0", "0"),
    "product": ("a * b", "1", "1"),
    "max": ("maximum(a, b)", "-infinity()", SMALLEST_INT64),
    "min": ("minimum(a, b)", "infinity()", LARGEST_INT64),
}


def reduction(
    name: str, source: str, target: str, combine: str, identity: str
) -> Iterator[Variant]:
    for lanes in (1, 4) if source in FLOATS else (1,):
        exact = variant(
            f"reduce.{name}.{source}.{target}.{lanes}",
            "reduce.slang",
            In=source,
            Out=target,
            Wide=wide(source),
            lanes=lanes,
            COMBINE=combine,
            IDENTITY=identity,
            FLOATING=int(source in REALS),
            SHIFTED=int(name == "exponentials"),
        )
        yield contracting(exact) if name == "sum" else exact


def arg_reductions() -> Iterator[Variant]:
    extremes = {dtype: (wide(dtype), f"-{limit}", limit) for dtype, limit in LARGEST.items()}
    extremes["int64"] = ("int64", SMALLEST_INT64, LARGEST_INT64)
    extremes["bool"] = ("int32", "0", "1")
    for (dtype, (compared_as, lowest, highest)), index in product(
        extremes.items(), ("int32", "int64")
    ):
        for name, better, worst in (("max", ">", lowest), ("min", "<", highest)):
            yield variant(
                f"arg_reduce.{name}.{dtype}.{index}",
                "arg_reduce.slang",
                T=dtype,
                Out=index,
                Compared=compared_as,
                BETTER=better,
                WORST=worst,
            )


def variants() -> Iterator[Variant]:
    for name, (combine, float_identity, int_identity) in ARITHMETIC.items():
        for source, target in [*FLOAT_PASSES, ("float64", "float64")]:
            yield from reduction(name, source, target, combine, float_identity)
        yield from reduction(name, "int64", "int64", combine, int_identity)
    for source in REALS:
        yield from reduction("exponentials", source, wide(source), "a + b", "0")
    for source in FLOATS:
        for lanes in (1, 4):
            yield variant(f"softmax.{source}.{lanes}", "softmax.slang", T=source, lanes=lanes)
    yield from reduction("all", "bool", "bool", "a && b", "true")
    yield from reduction("any", "bool", "bool", "a || b", "false")
    yield from arg_reductions()
