"""Philox, and the distributions drawn from it."""

from collections.abc import Iterator
from itertools import product

from tools.dtypes import DTYPES
from tools.op_table.rows import REALS
from tools.shaders.variant import Variant, variant

DISTRIBUTIONS = ("uniform", "normal", "truncated_normal")


def variants() -> Iterator[Variant]:
    for dtype in ("int32", "int64"):
        yield variant(f"random_seed.{dtype}", "random_seed.slang", T=dtype)
    for name, dtype in product(DISTRIBUTIONS, REALS):
        flags = {each.upper(): int(each == name) for each in DISTRIBUTIONS}
        bits = DTYPES[dtype].mantissa_bits
        file = "random_double.slang" if dtype == "float64" else "random.slang"
        yield variant(f"random.{name}.{dtype}", file, T=dtype, precision=bits, **flags)
    for name, dtype in (("gamma", "float32"), ("gamma", "float64"), ("poisson", "float64")):
        flags = {"GAMMA": int(name == "gamma"), "DOUBLE": int(dtype == "float64")}
        yield variant(f"rejection.{name}.{dtype}", "rejection.slang", T=dtype, **flags)
    for word in ("bits32", "bits64"):
        yield variant(f"random_integers.{word}", "random_integers.slang", T=word)
