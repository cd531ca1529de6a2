"""The kit's workloads in Keras. kit/peer.py has the same in PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers


@dataclass(frozen=True)
class Step:
    run: Callable[[], Any]
    weights: list[Any]


def _training(model: Any, optimizer: Any, x: Any) -> Step:
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    labels = np.zeros(len(x), "int64")
    return Step(lambda: model.train_on_batch(x, labels), model.weights)


def _tokens(words: int, *shape: int) -> Any:
    return np.random.default_rng(0).integers(words, size=shape, dtype="int32")


def resnet(batch: int, side: int, width: int, blocks: tuple[int, ...]) -> Step:
    def normed(x: Any, filters: int, size: int, stride: int = 1) -> Any:
        return layers.BatchNormalization()(
            layers.Conv2D(filters, size, stride, "same", use_bias=False)(x)
        )

    images = keras.Input((side, side, 3))
    x = layers.MaxPooling2D(3, 2, "same")(layers.ReLU()(normed(images, width, 7, 2)))
    for stage, count in enumerate(blocks):
        for index in range(count):
            narrow, stride = width << stage, 2 if stage and not index else 1
            branch = layers.ReLU()(normed(layers.ReLU()(normed(x, narrow, 1, stride)), narrow, 3))
            shortcut = x if index else normed(x, 4 * narrow, 1, stride)
            x = layers.ReLU()(normed(branch, 4 * narrow, 1) + shortcut)
    model = keras.Model(images, layers.Dense(1000)(layers.GlobalAveragePooling2D()(x)))
    pixels = np.random.default_rng(0).random((batch, side, side, 3), "float32")
    return _training(model, keras.optimizers.SGD(0.01, 0.9), pixels)


def _feed_forward(x: Any, attended: Any, width: int) -> Any:
    x = layers.LayerNormalization()(x + layers.Dropout(0.1)(attended))
    fed = layers.Dense(width)(layers.Dense(4 * width, "gelu")(x))
    return layers.LayerNormalization()(x + layers.Dropout(0.1)(fed))


def encoder(
    batch: int, length: int, words: int, width: int, heads: int, depth: int, causal: bool
) -> Step:
    tokens = keras.Input((length,), dtype="int32")
    x = layers.LayerNormalization()(layers.Embedding(words, width)(tokens))
    for _ in range(depth):
        attention = layers.MultiHeadAttention(heads, width // heads, dropout=0.0 if causal else 0.1)
        x = _feed_forward(x, attention(x, x, use_causal_mask=causal), width)
    model = keras.Model(tokens, layers.Dense(2)(x[:, 0]))
    return _training(model, keras.optimizers.Adam(1e-5), _tokens(words, batch, length))


def lstm(batch: int, length: int, words: int, width: int) -> Step:
    stack = [
        layers.Embedding(words, width),
        layers.Bidirectional(layers.LSTM(width)),
        layers.Dense(2),
    ]
    model = keras.Sequential([keras.Input((length,), dtype="int32"), *stack])
    return _training(model, keras.optimizers.Adam(1e-5), _tokens(words, batch, length))


def decoder(batch: int, length: int, words: int, width: int, heads: int, depth: int) -> Step:
    """One token, after `length` others. Nobody decodes with float32 weights in mixed precision."""
    dtype, ops = keras.config.dtype_policy().compute_dtype, keras.ops
    keras.config.set_dtype_policy(dtype)
    shape = (heads, length, width // heads)
    tokens, caches = (
        keras.Input((1,), dtype="int32"),
        [keras.Input(shape, dtype=dtype) for _ in range(2 * depth)],
    )
    x = layers.LayerNormalization()(layers.Embedding(words, width)(tokens))
    for keys, values in zip(caches[::2], caches[1::2]):
        query, key, value = (
            layers.Reshape((heads, 1, -1))(each)
            for each in ops.split(layers.Dense(3 * width)(x), 3, 2)
        )
        scores = ops.einsum(
            "bhqd,bhkd->bhqk", query * shape[2] ** -0.5, ops.concatenate([keys, key], 2)
        )
        attended = ops.matmul(ops.softmax(scores), ops.concatenate([values, value], 2))
        x = _feed_forward(x, layers.Dense(width)(layers.Reshape((1, width))(attended)), width)
    model = keras.Model([tokens, *caches], layers.Dense(words)(x[:, 0]))
    given = [
        tf.random.stateless_uniform([batch, *shape], [0, seed], dtype=dtype)
        for seed in range(2 * depth)
    ]
    next_token = tf.function(
        lambda last, given: tf.argmax(model([last, *given]), 1), autograph=False
    )
    return Step(lambda: next_token(_tokens(words, batch, 1), given).numpy(), [])


def product(side: int) -> Step:
    dtype = keras.config.dtype_policy().compute_dtype
    a, b = (tf.random.stateless_normal([side, side], [0, seed], dtype=dtype) for seed in (0, 1))
    return Step(lambda: a @ b, [])


def make(sizes: dict[str, Any], precision: str) -> Step:
    keras.backend.clear_session()
    keras.utils.set_random_seed(0)
    keras.config.set_dtype_policy("mixed_float16" if precision == "mixed" else "float32")
    makers: list[Callable[..., Step]] = [resnet, encoder, lstm, decoder, product]
    sizes = dict(sizes)
    return {each.__name__: each for each in makers}[sizes.pop("model")](**sizes)
