"""Running totals, ranks and searches."""

from itertools import product

import numpy as np

from tests.ops.sample import LONG, Sample, samples, values, with_specials
from tests.ops.samples.indexing import terms


def scan_sample(op, dtype, shape, axis, exclusive=False, reverse=False):
    options = {"axis": axis, "exclusive": exclusive, "reverse": reverse}
    if op == "CumulativeLogsumexp":
        # The CPU rounds a total of up to 12 at every step.
        return Sample(x=values(shape, dtype), **options).close(
            8, terms=np.sqrt(shape[axis]) + 1, scale=12
        )
    return Sample(x=terms(op.replace("prod", "Prod"), shape, dtype), **options).close(0)


@samples("Cumsum", "Cumprod", "CumulativeLogsumexp")
def scans(op, dtype):
    for exclusive, reverse in product((False, True), repeat=2):
        yield scan_sample(op, dtype, (3, 5, 2), 1, exclusive, reverse)
        yield scan_sample(op, dtype, (2, 131), -1, exclusive, reverse)
    yield scan_sample(op, dtype, (0, 3), 1)
    yield scan_sample(op, dtype, (LONG[2],), 0, reverse=True)
    yield scan_sample(op, dtype, (3, LONG[0]), 0)
    specials = (np.inf, -np.inf) if op == "CumulativeLogsumexp" else (np.inf, -np.inf, np.nan)
    yield Sample(x=with_specials(values((6, 5), dtype), specials), axis=0).close(8, terms=6)
    yield Sample(x=values((3, 5), dtype), axis=2).raises()
