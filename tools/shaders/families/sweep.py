"""The template of fused elementwise work and reductions."""

from collections.abc import Iterator

from tools.shaders.variant import Variant


def variants() -> Iterator[Variant]:
    yield Variant("sweep", "sweep.slang", "", holes=("run",))
