"""Whole training steps of Keras models: forward, backward and an Adam update."""

import math
from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from benchmarks.case import Case, Workload, normal

CLASSES = 10


def transformer(shape: tuple[int, ...]) -> Any:
    x = inputs = keras.Input(shape)
    width = shape[-1]
    for _ in range(2):
        attended = keras.layers.MultiHeadAttention(4, width // 4)(x, x)
        x = keras.layers.LayerNormalization()(x + attended)
        hidden = keras.layers.Dense(4 * width, activation="gelu")(x)
        x = keras.layers.LayerNormalization()(x + keras.layers.Dense(width)(hidden))
    pooled = keras.layers.GlobalAveragePooling1D()(x)
    return keras.Model(inputs, keras.layers.Dense(CLASSES, activation="softmax")(pooled))


def lstm(shape: tuple[int, ...]) -> Any:
    head = keras.layers.Dense(CLASSES, activation="softmax")
    return keras.Sequential([keras.Input(shape), keras.layers.LSTM(256), head])


def small_convnet(shape: tuple[int, ...]) -> Any:
    layers = [keras.layers.Conv2D(filters, 3, activation="relu") for filters in (32, 64, 64)]
    head = [
        keras.layers.GlobalAveragePooling2D(),
        keras.layers.Dense(CLASSES, activation="softmax"),
    ]
    return keras.Sequential([keras.Input(shape), *layers, *head])


def convolution_flops(model: Any) -> int:
    """Of the forward pass over one image."""
    kinds = (keras.layers.Conv2D, keras.layers.DepthwiseConv2D)
    convolutions = [layer for layer in model.layers if isinstance(layer, kinds)]
    return sum(
        2 * math.prod([*each.kernel.shape, *each.output.shape[1:3]]) for each in convolutions
    )


def application(name: str) -> Callable[[tuple[int, ...]], Any]:
    build = getattr(keras.applications, name)
    return lambda shape: build(weights=None, input_shape=shape, classes=CLASSES)


def training(name: str, make: Callable[[tuple[int, ...]], Any], batch: int, *shape: int) -> Case:
    def prepare() -> Callable[..., Any]:
        keras.utils.set_random_seed(0)
        model = make(shape)
        model.compile(keras.optimizers.Adam(1e-5), "sparse_categorical_crossentropy")
        return lambda x, labels: model.train_on_batch(x, labels)

    def build() -> Workload:
        inputs = [normal(batch, *shape), np.arange(batch) % CLASSES]
        # A convolution costs the same again for each of its two gradients.
        work = 3 * batch * convolution_flops(make(shape)) if len(shape) == 3 else 0
        return Workload(prepare, inputs, work=work, is_graph=True)

    return Case(name, batch, "GFLOPS" if len(shape) == 3 else "samples/s", build, tolerance=2e-3)


CASES = [
    # The smaller first, as the peak of memory only ever rises.
    training("scaling/batch-16", small_convnet, 16, 32, 32, 3),
    training("scaling/batch-160", small_convnet, 160, 32, 32, 3),
    training("train/resnet50", application("ResNet50"), 4, 224, 224, 3),
    training("train/mobilenet-v2", application("MobileNetV2"), 4, 224, 224, 3),
    training("train/transformer", transformer, 8, 128, 256),
    training("train/lstm", lstm, 32, 64, 128),
]
