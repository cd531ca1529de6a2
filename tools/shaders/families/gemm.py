"""GEMM tiles. plugin/primitives/gemm_plan.cc lists the same, and chooses among them."""

from collections.abc import Iterator

from tools.shaders.variant import Variant, variant

TILES = {
    "tiled_128x128": {"height": 128, "width": 128, "row_quads": 2, "column_quads": 2},
    "tiled_128x64": {"height": 128, "width": 64, "row_quads": 2, "column_quads": 2},
    "tiled_64x64": {"height": 64, "width": 64, "row_quads": 2, "column_quads": 1},
    "tiled_32x32": {"height": 32, "width": 32, "row_quads": 1, "column_quads": 1},
    "direct_16x128": {"height": 16, "quads": 4},
    "direct_32x64": {"height": 32, "quads": 2},
    "direct_32x32": {"height": 32, "quads": 1},
    "direct_8x32": {"height": 8, "quads": 1},
}
# Partial sums over float16 are written as float32.
TYPES = [("float32", "float32"), ("float16", "float16"), ("float16", "float32")]


def variants() -> Iterator[Variant]:
    for name, shape in TILES.items():
        file = f"gemm_{name.split('_')[0]}.slang"
        for source, target in TYPES:
            yield variant(f"gemm.{name}.{source}.{target}", file, In=source, Out=target, **shape)
