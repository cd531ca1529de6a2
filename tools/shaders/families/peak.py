"""The shader that measures a device's arithmetic."""

from collections.abc import Iterator

from tools.shaders.variant import Variant, variant


def variants() -> Iterator[Variant]:
    yield variant("peak", "peak.slang")
