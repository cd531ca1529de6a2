"""Counts of whole numbers."""

import numpy as np

from tests.ops.sample import LONG, Sample, array, between, samples


@samples("Bincount", "DenseBincount")
def bincounts(op, dtype):
    def counts(numbers, size, weighted=False, **options):
        # Whole weights, whose sums do not depend on their order.
        weights = array(between(-9, 9, numbers.shape if weighted else (0,), "int32"), dtype)
        name = "arr" if op == "Bincount" else "input"
        return Sample(
            **{name: numbers}, size=array(size, numbers.dtype), weights=weights, **options
        )

    yield counts(between(0, 9, (70,), "int32"), 12)
    yield counts(between(0, 9, (5, 7), "int32"), 6, weighted=True)
    yield counts(between(0, 3, (LONG[2],), "int32"), 3, weighted=True)
    yield counts(between(0, 3, (0,), "int32"), 4)
    if op == "DenseBincount":
        yield counts(between(0, 9, (3, 7), "int64"), 8, binary_output=True)
        yield counts(np.array([1, 2**32 + 1, 1]), 3)
    yield counts(np.array([1, -1], "int32"), 3).raises()
    yield counts(np.array([1], "int32"), -3).raises()
