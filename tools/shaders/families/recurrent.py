"""The cells of recurrent layers, and their gradients."""

from collections.abc import Iterator
from itertools import product

from tools.op_table.rows import FLOATS
from tools.shaders.variant import Variant, variant


def variants() -> Iterator[Variant]:
    for way, dtype, lanes in product(("forward", "backward"), FLOATS, (1, 4)):
        yield variant(
            f"recurrent.{way}.{dtype}.{lanes}",
            "recurrent.slang",
            T=dtype,
            lanes=lanes,
            WIDE=int(lanes == 4),
            BACKWARD=int(way == "backward"),
        )
