"""Fourier transforms. The radices and formats are parameters, so one variant does them all."""

from collections.abc import Iterator

from tools.shaders.variant import Variant, contracting, variant


def variants() -> Iterator[Variant]:
    yield contracting(variant("fft", "fft.slang"))
