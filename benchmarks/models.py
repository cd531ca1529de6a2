"""Whole training steps of Keras models: forward, backward and an Adam update."""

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
        return Workload(prepare, [normal(batch, *shape), np.arange(batch) % CLASSES])

    return Case(f"train/{name}", batch, "samples/s", build, tolerance=2e-3)


CASES = [
    training("resnet50", application("ResNet50"), 2, 224, 224, 3),
    training("mobilenet-v2", application("MobileNetV2"), 4, 224, 224, 3),
    training("transformer", transformer, 8, 128, 256),
    training("lstm", lstm, 32, 64, 128),
]
