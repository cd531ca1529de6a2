"""Stateless random numbers, which must be the CPU's for the same seed."""

import numpy as np

from tests.ops.sample import LONG, Sample, array, samples, values

PHILOX = 1
SHAPES = ((5, 7), (), (0, 3), (1,), LONG[2:])


def drawn(op, sample):
    # Uniform values are bits. Normal ones are a radius of up to 6 times a sine, whose error is
    # absolute. float16 values are drawn from the bits in a way of their own, so are not widened.
    return sample if "Uniform" in op else sample.close(terms=8, widen=False)


@samples("StatelessRandomGetKeyCounter")
def key_and_counter(op, dtype):
    for index in ("int64", "int32"):
        yield Sample(seed=values((2,), index))
        yield Sample(seed=array([-1, 0], index))
    yield Sample(seed=values((3,), "int64")).raises()


@samples("StatelessRandomUniformV2", "StatelessRandomNormalV2", "StatelessTruncatedNormalV2")
def from_counter(op, dtype):
    def sample(shape, counter=None, key=(1,), alg=PHILOX, index="int32"):
        counter = values((2,), "uint64") if counter is None else np.array(counter, np.uint64)
        shape, key = array(shape, index), values(key, "uint64")
        return drawn(op, Sample(shape=shape, key=key, counter=counter, alg=alg, dtype=dtype))

    for shape in SHAPES:
        yield sample(shape)
    yield sample((33,), index="int64")
    for carrying in ([2**32 - 2, 0], [2**64 - 2, 2**32 - 1], [2**64 - 2, 2**64 - 1]):
        yield sample((33,), carrying)
    yield sample((3,), key=(2,)).raises()
    yield sample((3,), [1]).raises()
    yield sample((-3,)).raises()
    yield sample((3,), alg=9).raises()


@samples("StatelessRandomUniform", "StatelessRandomNormal", "StatelessTruncatedNormal")
def from_seed(op, dtype):
    def sample(shape, seed):
        return drawn(op, Sample(shape=array(shape, "int32"), seed=seed, dtype=dtype))

    for shape in SHAPES:
        yield sample(shape, values((2,), "int64"))
    yield sample((33,), array([-7, 3], "int32"))
    yield sample((3,), values((3,), "int64")).raises()
