"""Greedy generation by a decoder with a KV cache, spelt as model libraries spell it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from benchmarks.case import Case, Workload, normal

LAYERS, HEADS, WIDTH, VOCABULARY, TOKENS = 4, 8, 512, 8192, 32


def attend(x: Any, weights: Any, cache: Any, position: Any) -> tuple[Any, Any]:
    new = tf.reshape(x @ weights, [3, HEADS, 1, WIDTH // HEADS])
    cache = xla.dynamic_update_slice(cache, new[1:], [0, 0, position, 0])
    scores = tf.matmul(new[0], cache[0], transpose_b=True) * (WIDTH // HEADS) ** -0.5
    shares = tf.nn.softmax(tf.where(tf.range(TOKENS) <= position, scores, -1e9))
    return tf.reshape(shares @ cache[1], [1, WIDTH]), cache


def prepare(table: Any, attention: Any, feed: Any) -> Callable[..., Any]:
    layers = list(zip(tf.unstack(attention), tf.unstack(feed), strict=True))

    def step(position: Any, token: Any, x: Any, caches: list[Any]) -> tuple[Any, ...]:
        x, updated = tf.gather(table, token), []
        for (weights, dense), cache in zip(layers, caches, strict=True):
            attended, cache = attend(x, weights, cache, position)
            x = tf.tanh((x + attended) @ dense)
            updated.append(cache)
        token = tf.argmax(tf.matmul(x, table, transpose_b=True), 1, tf.int32)
        return position + 1, token, x, updated

    @tf.function(autograph=False)  # type: ignore[untyped-decorator]
    def generate(first: Any) -> Any:
        caches = [tf.zeros([2, HEADS, TOKENS, WIDTH // HEADS])] * LAYERS
        start = (0, first, tf.zeros([1, WIDTH]), caches)
        return tf.while_loop(
            lambda position, token, *_: (position < TOKENS) & tf.reduce_all(token >= 0), step, start
        )[2]

    return generate  # type: ignore[no-any-return]


def build() -> Workload:
    weights = [
        normal(VOCABULARY, WIDTH),
        normal(LAYERS, WIDTH, 3 * WIDTH, seed=1) / WIDTH**0.5,
        normal(LAYERS, WIDTH, WIDTH, seed=2) / WIDTH**0.5,
    ]
    return Workload(prepare, [np.array([1], "int32")], is_graph=True, constants=weights)


CASES = [Case("generate/decoder", TOKENS, "tokens/s", build)]
