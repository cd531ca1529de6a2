"""Attention's passes in each form, among which plugin/primitives/attention/attention.cc chooses."""

from collections.abc import Iterator
from dataclasses import replace

from tools.op_table.rows import FLOATS
from tools.shaders.families.gemm import TILES
from tools.shaders.variant import Needs, Variant, variant

PASSES = ("forward", "queries", "keys")
UNIT_CONSTANTS = ("unit_rows", "unit_columns", "unit_depth", "subgroup_size")
# By the shape of a unit. Intel's narrow subgroups have too few registers for any.
MATRIX_WIDTHS: dict[tuple[int, ...], tuple[int, ...]] = {(16, 16, 16): (64, 128), (8, 8, 8): (128,)}


def passes(kind: str, form: str, needs: Needs, **definitions: "str | int") -> Iterator[Variant]:
    for name in PASSES:
        plain = variant(
            f"attention.{name}.{form}",
            f"attention_{kind}.slang",
            FORWARD=int(name == "forward"),
            BY_KEYS=int(name == "keys"),
            SPARING=int(form == "sparing"),
            **definitions,
        )
        yield replace(plain, needs=needs, disjoint=True, may_contract=True)


def variants() -> Iterator[Variant]:
    yield variant("attention_masks", "attention_masks.slang")
    yield variant("attention_finite", "attention_finite.slang")
    # Only staging converts, so one shader serves every dtype. The last spares Intel's registers.
    for form, width, unrolled in (("tiled.64", 64, 4), ("tiled.128", 128, 2), ("sparing", 64, 1)):
        yield from passes(
            "tiled",
            form,
            Needs(),
            INPUT="p.query.element",
            width=width,
            unrolled=unrolled,
            paired=0,
        )
        if form != "sparing":
            constants = {"width": width, "unrolled": unrolled, "paired": 1}
            yield from passes("tiled", f"paired.{width}", Needs(), INPUT="kAsFloat16", **constants)
    for dtype in FLOATS:
        element = f"kAs{dtype.capitalize()}"
        yield from passes("direct", f"direct.{dtype}", Needs(), INPUT=element, width=64)
    for shape, tile in {tile.shape: tile for tile in TILES if tile.shape}.items():
        constants = {name: tile.constants[name] for name in UNIT_CONSTANTS}
        for dtype in tile.dtypes:
            for width in MATRIX_WIDTHS.get(shape, ()):
                yield from passes(
                    "matrix",
                    f"matrix_{'x'.join(map(str, shape))}.{width}.{dtype}",
                    tile.needs(dtype),
                    INPUT=f"kAs{dtype.capitalize()}",
                    UNIT_INPUT="BFloat16" if dtype == "bfloat16" else "half",
                    width=width,
                    **constants,
                )
