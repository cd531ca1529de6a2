"""The product of int8 matrices, by the edge of its tile."""

from collections.abc import Iterator

from tools.shaders.variant import Variant, variant


def variants() -> Iterator[Variant]:
    for edge in (64, 128):
        yield variant(f"int8_product.{edge}", "int8_product.slang", quads=edge // 64)
