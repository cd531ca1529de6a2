"""Pooling and depthwise convolution, one or four channels a thread."""

from collections.abc import Iterator
from itertools import product

from tools.op_table.rows import FLOATS, REALS
from tools.shaders.families.reduce import LARGEST
from tools.shaders.variant import Variant, contracting, variant, wide

MODES = ("average", "maximum", "winner")
FILES = {"forward": MODES, "backward": MODES[:2], "filter_gradient": ("depthwise",)}
WIDTHS = [*product(FLOATS, (1, 4)), ("float64", 1)]


def depthwise(mode: str, dtype: str, lanes: int) -> Variant:
    weighted = mode == "weighted"
    return variant(
        f"depthwise.{mode}.{dtype}.{lanes}",
        "depthwise.slang",
        In=dtype if weighted else wide(dtype),
        Out=dtype,
        lanes=lanes,
        WIDE=int(lanes > 1),
        WEIGHTED=int(weighted),
    )


def variants() -> Iterator[Variant]:
    for dtype, lanes in WIDTHS:
        yield contracting(depthwise("weighted", dtype, lanes))
    for dtype in REALS:
        yield contracting(depthwise("plain", dtype, 1))
    for mode, dtype in product(("argmax", "others"), FLOATS):
        yield variant(
            f"pool_choice.{mode}.{dtype}",
            "pool_choice.slang",
            T=dtype,
            ARGMAX=int(mode == "argmax"),
        )
    for file, modes in FILES.items():
        for mode, (dtype, lanes) in product(modes, WIDTHS):
            exact = variant(
                f"window.{file}.{mode}.{dtype}.{lanes}",
                f"window_{file}.slang",
                T=dtype,
                Out=wide(dtype) if mode == "winner" else dtype,
                lanes=lanes,
                WIDE=int(lanes > 1),
                LOWEST=f"-{LARGEST[dtype]}",
                **{each.upper(): int(each == mode) for each in MODES},
            )
            yield contracting(exact) if mode == "depthwise" else exact
