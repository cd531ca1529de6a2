"""The cells of recurrent layers, and their gradients."""

from collections.abc import Iterator
from itertools import product

from tools.op_table.rows import FLOATS
from tools.shaders.variant import Variant, variant


def variants() -> Iterator[Variant]:
    for way, dtype, form in product(("forward", "backward"), FLOATS, ("1", "4", "steps")):
        yield variant(
            f"recurrent.{way}.{dtype}.{form}",
            "recurrent_steps.slang" if form == "steps" else "recurrent.slang",
            T=dtype,
            lanes=4 if form == "4" else 1,
            WIDE=int(form == "4"),
            BACKWARD=int(way == "backward"),
        )
