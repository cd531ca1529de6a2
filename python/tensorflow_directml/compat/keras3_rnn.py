"""Keras 3: LSTM and GRU emit cuDNN ops wherever there is a GPU. Take the generic loop instead."""

from types import ModuleType

from .internals import keras_module, replace


def apply(keras: ModuleType) -> None:
    replace(keras_module(keras, "backend.tensorflow.rnn"), "_is_gpu_available", lambda: False)
