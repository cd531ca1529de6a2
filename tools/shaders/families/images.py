"""Resampling, warping, diagonals and the sums of batch normalization."""

from collections.abc import Iterator

from tools.op_table.images import PIXELS
from tools.op_table.rows import FLOAT_PASSES, FLOATS
from tools.shaders.variant import BITS, Variant, contracting, variant

BLENDS = ("nearest", "linear", "weighted")


def resampling(blend: str, *dtypes: str) -> Variant:
    flags = {each.upper(): int(each == blend) for each in BLENDS}
    name = ".".join(["resample", blend, *dtypes])
    return variant(name, "resample.slang", In=dtypes[0], Out=dtypes[-1], **flags)


def cropping(mode: str, dtype: str) -> Variant:
    flags = {each.upper(): int(each == mode) for each in ("crop", "box_terms", "image_shares")}
    return variant(f"crop.{mode}.{dtype}", "crop.slang", T=dtype, **flags)


def variants() -> Iterator[Variant]:
    yield variant("suppression", "suppression.slang")
    for bits in BITS:
        yield resampling("nearest", bits)
        yield variant(f"diagonals.{bits}", "diagonals.slang", T=bits)
    for dtype in PIXELS:
        yield resampling("linear", dtype, "float32")
        yield variant(f"project.{dtype}", "project.slang", T=dtype)
        yield cropping("crop", dtype)
        yield cropping("box_terms", dtype)
    yield cropping("image_shares", "float32")
    for source, target in FLOAT_PASSES:
        yield resampling("weighted", source, target)
    for dtype in FLOATS:
        yield contracting(variant(f"channel_sums.{dtype}", "channel_sums.slang", T=dtype))
