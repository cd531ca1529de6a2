"""Gather, scatter, scan and sort. Their operations are parameters, to keep the variants few."""

from collections.abc import Iterator

from tools.op_table.movement import BITS
from tools.op_table.rows import NUMBERS, REALS
from tools.shaders.variant import Variant, variant, wide


def variants() -> Iterator[Variant]:
    yield variant("inherit_fault", "inherit_fault.slang")
    yield variant("pad", "pad.slang")
    for dtype in ("int32", "int64"):
        yield variant(f"locate.{dtype}.checked", "locate.slang", Index=dtype, CHECKED=1)
        yield variant(f"locate.{dtype}.lenient", "locate.slang", Index=dtype, CHECKED=0)
        yield variant(f"sort.{dtype}", "sort.slang", Key=dtype)
    for bits in BITS:
        for name in ("gather", "scatter_assign"):
            yield variant(f"{name}.{bits}", f"{name}.slang", T=bits)
    for dtype in (*NUMBERS, "int32"):
        yield variant(f"search.{dtype}", "search.slang", Key=dtype)
        for name in ("scan", "scatter") if dtype in NUMBERS else ("scan",):
            floating = int(dtype in REALS)
            yield variant(
                f"{name}.{dtype}", f"{name}.slang", T=dtype, Wide=wide(dtype), FLOATING=floating
            )
