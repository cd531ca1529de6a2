"""The special functions of likelihoods, and drawing from logits."""

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, samples, values, with_specials


def in_doubles(op, sample):
    """The CPU's float32 functions are less exact than the shaders'."""

    def reference(**given):
        dtype = next(iter(given.values())).dtype
        wide = {name: tf.cast(value, tf.float64) for name, value in given.items()}
        return tf.cast(getattr(tf.raw_ops, op)(**wide), dtype)

    return sample.against(reference)


@samples("Igamma", "Igammac", "IgammaGradA", "RandomGammaGrad")
def incomplete_gamma(op, dtype):
    names = ("alpha", "sample") if op == "RandomGammaGrad" else ("a", "x")

    def sample(a, x):
        return Sample(**dict(zip(names, (array(a, dtype), array(x, dtype)), strict=True)))

    # The density's exponent is a difference of terms of up to about 100. And the CPU's continued
    # fraction stops early at the odd point, up to 1e-11 from the sum that 60 digits give.
    ulps = 2**16 if dtype == "float64" else 512
    grid = np.geomspace(0.02, 30, 41)
    yield in_doubles(op, sample(grid[:, None], grid * 1.01).close(ulps, terms=16))
    yield in_doubles(op, sample(2.5, between(0, 9, LONG[2:], dtype)).close(ulps, terms=16))
    yield sample([[-1], [0], [2], [np.nan]], [-1, 0, np.nan]).close()
    yield sample(np.ones((0, 3)), 1).close()
    yield sample(np.ones(2), np.ones(3)).raises()


@samples("Ndtri")
def normal_quantile(op, dtype):
    yield in_doubles(op, Sample(x=array(np.linspace(0, 1, 1001), dtype)).close(8))
    yield in_doubles(op, Sample(x=array(np.geomspace(1e-30, 0.5, 200), dtype)).close(8))
    yield Sample(x=array([np.nan, 0.5], dtype)).close()
    yield Sample(x=values((0, 2), dtype)).close()


@samples("StatelessMultinomial", "Multinomial")
def classes(op, dtype):
    def sample(logits, count, **options):
        return Sample(logits=logits, num_samples=count, **seeds, **options)

    seeds = {"seed": array([3, 4], "int64")} if "Stateless" in op else {"seed": 3, "seed2": 4}
    if "Stateless" in op:  # The other has the same kernel, and tests/test_random.py its stream.
        yield sample(values((3, 7), dtype), 5)
        yield sample(with_specials(values((1, 5000), dtype)), 40, output_dtype=tf.int32)
        yield sample(array([[-np.inf] * 3, [np.nan, 0, -np.inf]], dtype), 2)
    yield sample(array(np.eye(4, 9) * 99, dtype), 3)
    yield sample(values((0, 3), dtype), 2)
    yield sample(values((2, 3), dtype), 0)
    yield sample(values((2, 0), dtype), 1).raises()
    yield sample(values((2, 3), dtype), -1).raises()


def drawing(op, count, settings, **options):
    name = "alpha" if "Gamma" in op else "lam" if "Stateless" in op else "rate"
    if "Stateless" not in op:
        return Sample(shape=[count], seed=3, seed2=4, **{name: settings}, **options)
    seeds = {"seed": array([3, 4], "int64")}
    if op.endswith("V3"):
        seeds = {"key": array([5], "uint64"), "counter": array([6, 7], "uint64"), "alg": 1}
    return Sample(shape=[count, *settings.shape], **seeds, **{name: settings}, **options)


@samples("RandomGamma", "StatelessRandomGammaV2", "StatelessRandomGammaV3")
def gamma_samples(op, dtype):
    # A sample is the cube of 1 plus a normal one, and may lie near 0. The CPU works in float64.
    for shapes in ([[0.4, 1], [2.5, 900]], 3):
        yield drawing(op, 300, array(shapes, dtype)).close(64, terms=8, widen=False)
    yield drawing(op, 0, array([1, 2], dtype))
    yield drawing(op, -1, array([1, 2], dtype)).raises()


@samples("RandomPoissonV2", "StatelessRandomPoisson")
def poisson_samples(op, dtype):
    rates = array([[0, 0.3, 9.5], [10, 47, 30000]], dtype)
    for counts in (tf.float32, tf.int64):
        yield drawing(op, 100, rates, dtype=counts)
    yield drawing(op, 2, array([np.inf], dtype), dtype=tf.float32)
    yield drawing(op, 0, rates, dtype=tf.float32)
