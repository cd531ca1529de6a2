"""Running totals, ranks and searches."""

from itertools import product

import numpy as np

from tests.ops.sample import LONG, Sample, array, between, samples, values, with_specials
from tests.ops.samples.indexing import indices, terms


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


@samples("TopKV2")
def tops(op, dtype):
    yield Sample(input=values((2, 3, 50), dtype), k=7)
    yield Sample(input=array(between(-3, 4, (3, 300), "int64"), dtype), k=300)
    yield Sample(input=values(LONG[2], dtype), k=100)
    yield Sample(input=values((3, 5), dtype), k=6).raises()
    # Where a NaN goes is up to the CPU's choice of algorithm.
    yield Sample(input=with_specials(values(9, dtype), (np.inf, -np.inf, 0.0, -0.0)), k=9)
    yield Sample(input=values(LONG[0], dtype), k=LONG[0], index_type="int64")
    yield Sample(input=values((LONG[1], 2), dtype), k=1)
    yield Sample(input=values((3, 1), dtype), k=1)
    yield Sample(input=values((3, 5), dtype), k=0)
    yield Sample(input=values((0, 5), dtype), k=2)
    yield Sample(input=values((3, 5), dtype), k=-1).raises()


@samples("InTopK", "InTopKV2", dtypes=("int32", "int64"))
def ranks(op, dtype):
    def sample(predictions, targets, k):
        return Sample(
            predictions=predictions, targets=targets, k=array(k, dtype) if "V2" in op else k
        )

    ties = array(indices(4, (40, 6)), "float32")
    for k in (2, 0, 7):
        yield sample(with_specials(ties), between(-1, 7, 40, dtype), k)
    yield sample(values((9, LONG[2]), "float32"), indices(LONG[2], 9, dtype), 30000)
    yield sample(values((0, 3), "float32"), indices(3, 0, dtype), 1)
    yield sample(values((2, 0), "float32"), indices(3, 2, dtype), 1)
    yield sample(ties, indices(3, 2, dtype), 1).raises()


@samples("LowerBound", "UpperBound")
def bounds(op, dtype):
    def sample(lines, length, count, **options):
        keys, wanted = (array(between(-9, 9, (lines, n), "int64"), dtype) for n in (length, count))
        return Sample(sorted_inputs=np.sort(keys), values=wanted, **options)

    yield sample(3, 11, 20)
    yield sample(1, LONG[2], LONG[0], out_type="int64")
    yield sample(2, 0, 3)
    yield sample(2, 3, 0)
    keys = np.sort(values((2, 9), dtype))
    yield Sample(sorted_inputs=keys, values=with_specials(values((2, 5), dtype)))
    yield Sample(sorted_inputs=keys, values=values((3, 5), dtype)).raises()


@samples("Where")
def true_places(op, dtype):
    for shape in ((3, 4, 5), (0, 3), (LONG[2],), (2, LONG[0])):
        yield Sample(condition=array(indices(2, shape), dtype))
    yield Sample(condition=array(np.zeros((3, 2)), dtype))
    yield Sample(condition=with_specials(values(9, dtype), (np.nan, -0.0)))
    yield Sample(condition=values((), dtype)).raises()


@samples("ReverseSequence")
def reversals(op, dtype):
    def sample(shape, batch, time, lengths=None):
        if lengths is None:
            lengths = indices(shape[time] + 1, shape[batch], "int32" if batch else "int64")
        return Sample(
            input=values(shape, dtype), seq_lengths=lengths, batch_dim=batch, seq_dim=time
        )

    yield sample((5, 7, 3), 0, 1)
    yield sample((2, 6, 2, 4), 3, 1)
    yield sample((0, 4), 0, 1)
    yield sample((3, LONG[2]), 0, 1)
    for bad in (5, -1):
        yield sample((2, 4), 0, 1, array([1, bad], "int64")).raises()
    yield sample((2, 2), 1, 1).raises()


@samples("Range")
def ranges(op, dtype):
    def sample(*bounds):
        start, limit, delta = (array(each, dtype) for each in bounds)
        return Sample(start=start, limit=limit, delta=delta)

    yield sample(3, 20, 4)
    yield sample(5, -7, -3)
    yield sample(2, 2, 1)
    yield sample(0, LONG[2], 1)
    yield sample(0.1, 7.3, 0.3) if dtype == "float32" else sample(-(2**40), 2**41, 2**37 + 1)
    yield sample(0, 5, 0).raises()
    yield sample(0, 5, -1).raises()
