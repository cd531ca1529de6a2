"""Keras 2: `fit` makes tensors of its arrays, which would stay on the GPU beside the model."""

import importlib
from types import ModuleType

from ..internals import keras_module
from ..placement import on_host_if_eager


def apply(keras: ModuleType) -> None:
    adapter = keras_module(keras, "engine.data_adapter")
    tf = importlib.import_module("tensorflow")
    adapter._process_tensorlike = on_host_if_eager(tf, adapter._process_tensorlike)
