"""The shader that measures a device's arithmetic."""

from collections.abc import Iterator

from tools.shaders.variant import Variant, contracting, variant


def variants() -> Iterator[Variant]:
    yield contracting(variant("peak", "peak.slang"))
