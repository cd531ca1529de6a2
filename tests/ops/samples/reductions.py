"""Reductions, softmax and cross-entropy."""

import math

import numpy as np
import tensorflow as tf

from tests.ops.sample import LONG, Sample, array, between, rng, samples, values, with_specials

GEOMETRIES = (
    ((5, 7), [1]),
    ((5, 7), [0]),
    ((3, 5, 7), [0, 2]),
    ((3, 5, 7), [-2]),
    ((2, 3, 2, 3, 2), [1, 3]),
    ((33, 67), [0, 1]),
    ((5, 7), []),
    ((), []),
    ((5, 1), [1]),
    ((0, 3), [0]),
    ((0, 3), [1]),
    ((LONG[2],), [0]),
    ((LONG[0], 2), [0]),
    ((LONG[1], 2), [1]),
)


def reduction_sample(op, dtype, shape, axes, keep_dims=False, index="int32"):
    count = math.prod(shape[axis] for axis in axes if -len(shape) <= axis < len(shape))
    if op in ("All", "Any"):
        # About half of the outputs are true, however many values go into each.
        x = array((rng.random(shape) < 0.5 ** (1 / max(count, 1))) == (op == "All"), "bool")
    elif op == "Prod" and dtype == "int64":
        x = values(shape, dtype) | 1
    elif op == "Prod":
        signs = rng.choice([-1, 1], shape)
        x = array(signs * np.exp(rng.standard_normal(shape) / math.sqrt(count + 1)), dtype)
    else:
        x = values(shape, dtype)
    sample = Sample(input=x, axis=array(axes, index), keep_dims=keep_dims)
    if op == "Sum":
        return sample.close(terms=count)
    if op == "Mean":
        return sample.close(terms=1)
    if op in ("Prod", "EuclideanNorm"):
        return sample.close(relative_ulps(count))
    return sample


def relative_ulps(count):
    """For products and sums of one sign, whose roundings are relative and add up as a walk."""
    return 4 + 2 * math.sqrt(count)


@samples("Sum", "Prod", "Max", "Min", "Mean", "EuclideanNorm", "All", "Any")
def reduction(op, dtype):
    for shape, axes in GEOMETRIES:
        yield reduction_sample(op, dtype, shape, axes)
    yield reduction_sample(op, dtype, (3, 5, 7), [1], keep_dims=True, index="int64")
    special = reduction_sample(op, dtype, (9, 5), [1])
    special.arguments["input"] = with_specials(special.arguments["input"])
    yield special
    for axes in ([2], [-3], [1, 1]):
        yield reduction_sample(op, dtype, (5, 7), axes).raises()


@samples("ArgMax", "ArgMin")
def arg_reduction(op, dtype):
    for shape, axes in GEOMETRIES:
        if len(axes) == 1 and shape[axes[0]]:
            yield Sample(input=values(shape, dtype), dimension=axes[0])
    ties = array(between(0, 3, (5, 300), "int64"), dtype)
    yield Sample(input=ties, dimension=1, output_type=tf.int32)
    yield Sample(input=ties, dimension=np.int64(0))
    yield Sample(input=with_specials(values((5, 7), dtype), [np.inf, -np.inf]), dimension=1)
    yield Sample(input=values((0, 3), dtype), dimension=0).raises()
    yield Sample(input=ties, dimension=2).raises()


@samples("L2Loss")
def l2_loss(op, dtype):
    for shape in ((5, 7), (), (0, 3), LONG[2:]):
        yield Sample(t=values(shape, dtype)).close(relative_ulps(math.prod(shape)))
    for special in (np.nan, -np.inf):
        yield Sample(t=with_specials(values((9,), dtype), [special])).close()


def logit_sets(dtype):
    for shape in ((5, 7), (3, 1), (0, 3), (2, 1001), (2, LONG[2]), (LONG[1], 2)):
        yield values(shape, dtype)
    yield values((5, 7), dtype) + array([[1000], [-1000], [90], [-90], [0]], dtype)
    yield with_specials(values((9, 5), dtype))


def softmax_ulps(classes):
    """exp turns the rounding of a difference of up to 8 into as many ulps; then comes the sum."""
    return 8 + relative_ulps(classes)


def softmax_sample(op, logits):
    ulps = softmax_ulps(logits.shape[-1])
    # The logarithm turns the relative error of the sum into an absolute one.
    return Sample(logits=logits).close(ulps, terms=ulps / 2 * (op == "LogSoftmax"))


@samples("Softmax", "LogSoftmax")
def softmax(op, dtype):
    for logits in (*logit_sets(dtype), values((2, 3, 5), dtype), values((7,), dtype)):
        yield softmax_sample(op, logits)
    yield Sample(logits=values((), dtype)).raises()


def cross_entropy_sample(features, labels):
    ulps = softmax_ulps(features.shape[-1])
    return Sample(features=features, labels=labels).close(ulps, terms=4)


@samples("SoftmaxCrossEntropyWithLogits")
def cross_entropy(op, dtype):
    def labels(shape):
        weights = rng.random(shape)
        return array(weights / weights.sum(-1, keepdims=True), dtype)

    for logits in logit_sets(dtype):
        yield cross_entropy_sample(logits, labels(logits.shape))
    yield cross_entropy_sample(values((5, 7), dtype), labels((1, 7)))
    yield cross_entropy_sample(*[labels((5, 7))] * 2)
    yield cross_entropy_sample(values((5, 7), dtype), labels((5, 6))).raises()
    yield cross_entropy_sample(values((7,), dtype), labels((7,))).raises()


@samples("SparseSoftmaxCrossEntropyWithLogits")
def sparse_cross_entropy(op, dtype):
    for logits in logit_sets(dtype):
        yield cross_entropy_sample(logits, between(0, logits.shape[1], logits.shape[:1], "int64"))
    logits = values((3, 7), dtype)
    yield cross_entropy_sample(logits, array([6, 0, 3], "int32"))
    for labels in ([0, 7, 1], [0, -1, 1], [0, 2**32, 1], [0, 1], [[0, 1, 2]]):
        yield cross_entropy_sample(logits, array(labels, "int64")).raises()
