"""What `selftest` computes on the GPU and on the CPU: a few ops from each family of kernels.

The sizes are odd, so that no tile or workgroup fits them evenly.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import tensorflow as tf


@dataclass(frozen=True)
class Case:
    name: str
    shapes: Sequence[tuple[int, ...]]  #: Of its inputs, which are drawn from a normal distribution.
    compute: Callable[..., Any]
    gradients: bool = True  #: Whether to compare them too.
    dtype: str = "float32"  #: That the GPU works in. The CPU always works in float32.
    is_product: bool = False  #: Whether DirectML or the matrix units may run it.


def _arithmetic(x: Any, y: Any) -> Any:
    positive = tf.abs(y) + 0.5
    return x + y, x * y, x / positive, tf.maximum(x, y), positive**x, tf.math.rsqrt(positive)


def _functions(x: Any) -> Any:
    unary = (
        tf.exp,
        tf.sin,
        tf.tanh,
        tf.sigmoid,
        tf.math.erf,
        tf.nn.relu,
        tf.nn.elu,
        tf.nn.softplus,
    )
    return [*(function(x) for function in unary), tf.math.log(x * x + 0.1)]


def _logic(x: Any, y: Any) -> Any:
    whole = tf.cast(x * 100, tf.int64)
    mask = (x > y) & tf.not_equal(whole, 3)
    return tf.where(mask, x, y), whole * (1 << 33) // 7, tf.cast(mask, tf.uint8), tf.round(x)


def _reductions(x: Any) -> Any:
    sums = tf.reduce_sum(x, 1), tf.reduce_mean(x, [0, 2]), tf.nn.l2_loss(x)
    return *sums, tf.reduce_max(x, 2), tf.argmax(x, 1)


def _softmax(x: Any, y: Any) -> Any:
    dense = tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(y), x)
    sparse = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.argmax(y, 1), x)
    return tf.nn.softmax(x), tf.nn.log_softmax(x), dense, sparse


def _movement(x: Any) -> Any:
    joined = tf.concat([x, x[:, ::-2]], 1)
    padded = tf.pad(x, [[0, 1], [2, 0], [1, 1]])
    return joined, padded, tf.transpose(x, [2, 0, 1]), tf.tile(x, [2, 1, 1]), tf.split(x, 3)


def _indexing(x: Any, scores: Any) -> Any:
    rows = tf.argmax(scores, 1)  # Some come twice.
    picked = tf.gather(x, rows)
    return picked, tf.math.unsorted_segment_sum(picked, rows, 37), tf.gather(x, rows, axis=1)


def _scans(x: Any) -> Any:
    return tf.cumsum(x, 1), tf.cumsum(x, 0, exclusive=True, reverse=True), *tf.math.top_k(x, 9)


def _products(a: Any, b: Any, batch: Any) -> Any:
    return a @ b, tf.matmul(batch, batch, transpose_b=True)


def _convolutions(x: Any, filters: Any) -> Any:
    return tf.nn.conv2d(x, filters, 1, "SAME"), tf.nn.conv2d(x, filters, 2, "VALID")


def _volumes(x: Any, filters: Any) -> Any:
    return tf.nn.conv3d(x, filters, [1] * 5, "SAME")


def _depthwise(x: Any, filters: Any) -> Any:
    return tf.nn.depthwise_conv2d(x, filters, [1, 2, 2, 1], "SAME")


def _pooling(x: Any) -> Any:
    return tf.nn.max_pool2d(x, 3, 2, "SAME"), tf.nn.avg_pool2d(x, 2, 2, "VALID")


def _batch_norm(x: Any, scale: Any, offset: Any) -> Any:
    return tf.compat.v1.nn.fused_batch_norm(x, scale, offset)[0]


def _resizing(x: Any) -> Any:
    return tf.image.resize(x, (31, 11)), tf.image.resize(x, (7, 40), "nearest")


def _optimizers(x: Any, slope: Any) -> Any:
    weights, momentum = tf.Variable(x), tf.Variable(x * x)
    tf.raw_ops.ResourceApplyKerasMomentum(
        var=weights.handle, accum=momentum.handle, lr=0.1, grad=slope, momentum=0.9
    )
    return tf.identity(weights), tf.identity(momentum)


def _random() -> Any:
    draws = (tf.random.stateless_uniform, tf.random.stateless_normal)
    return [draw([1001], seed=[3, 5]) for draw in draws]


def _variables(x: Any, y: Any) -> Any:
    variable = tf.Variable(x)
    variable.assign_add(y)
    earlier = tf.identity(variable)
    variable.assign_sub(x * x)
    return earlier, tf.identity(variable)


def _long_chain(x: Any) -> Any:
    """Each step reads what the last wrote, in memory that is soon reused."""
    for _ in range(60):
        x = 0.5 * (tf.transpose(x) + x[::-1])
    return x


def _in_every_float(case: Case) -> list[Case]:
    return [case, *(replace(case, name=f"{case.name}, {each}", dtype=each) for each in HALVES)]


HALVES = ("float16", "bfloat16")
_MATRICES = [(131, 259), (259, 77), (3, 33, 17)]
_IMAGES = [(3, 19, 17, 13), (3, 3, 13, 35)]
CASES = (
    Case("copies", [(1 << 22 | 1,)], tf.negative, gradients=False),
    Case("arithmetic", [(37, 1, 53), (11, 53)], _arithmetic),
    *_in_every_float(Case("functions and activations", [(4099,)], _functions)),
    Case("casts and logic", [(1031,), (1031,)], _logic, gradients=False),
    Case("reductions", [(9, 1027, 13)], _reductions),
    Case("softmax and cross-entropy", [(37, 301), (37, 301)], _softmax),
    *_in_every_float(Case("slicing and joining", [(9, 35, 67)], _movement)),
    Case("gathering and scattering", [(37, 53), (101, 37)], _indexing, gradients=False),
    Case("scans and sorting", [(7, 2053)], _scans, gradients=False),
    *_in_every_float(Case("matrix products", _MATRICES, _products, is_product=True)),
    *_in_every_float(Case("convolution", _IMAGES, _convolutions, is_product=True)),
    Case("3-D convolution", [(2, 5, 7, 9, 3), (3, 3, 3, 3, 5)], _volumes, is_product=True),
    Case("depthwise convolution", [(3, 19, 17, 13), (3, 3, 13, 2)], _depthwise),
    Case("pooling", [(3, 19, 17, 13)], _pooling),
    Case("batch normalisation", [(3, 19, 17, 13), (13,), (13,)], _batch_norm),
    Case("resizing", [(3, 19, 17, 3)], _resizing),
    Case("optimizers", [(4099,), (4099,)], _optimizers, gradients=False),
    Case("random numbers", [], _random, gradients=False),
    Case("variables", [(4099,), (4099,)], _variables, gradients=False),
    Case("ordering of work", [(129, 129)], _long_chain, gradients=False),
)
