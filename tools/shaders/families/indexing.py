"""Gather, scatter, scan and sort. Their operations are parameters, to keep the variants few."""

from collections.abc import Iterator

from tools.op_table.rows import NUMBERS, REALS
from tools.shaders.variant import BITS, Variant, variant, wide


def variants() -> Iterator[Variant]:
    yield variant("pad", "pad.slang")
    for dtype in ("int32", "int64"):
        yield variant(f"locate.{dtype}", "locate.slang", Index=dtype)
        yield variant(f"sort.{dtype}", "sort.slang", Key=dtype)
    for bits in BITS:
        for name in ("gather", "scatter_assign"):
            yield variant(f"{name}.{bits}", f"{name}.slang", T=bits)
    for dtype in REALS:
        yield variant(
            f"running_product.{dtype}", "running_product.slang", T=dtype, Wide=wide(dtype)
        )
    for dtype in (*NUMBERS, "int32"):
        yield variant(f"search.{dtype}", "search.slang", Key=dtype)
        for name in ("scan", "scatter") if dtype in NUMBERS else ("scan",):
            floating = int(dtype in REALS)
            yield variant(
                f"{name}.{dtype}", f"{name}.slang", T=dtype, Wide=wide(dtype), FLOATING=floating
            )
