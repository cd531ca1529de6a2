"""The narrow blocks of factorisations and triangular solves. GEMM does the rest."""

from collections.abc import Iterator

from tools.op_table.linalg import FACTORED
from tools.shaders.variant import Variant, variant


def variants() -> Iterator[Variant]:
    for name in ("substitute", "cholesky", "lu_panel"):
        for dtype in FACTORED:
            yield variant(f"{name}.{dtype}", f"{name}.slang", T=dtype)
    for bits in ("bits32", "bits64"):
        yield variant(f"swap_rows.{bits}", "swap_rows.slang", T=bits)
