"""Keras 3: LSTM and GRU emit cuDNN ops wherever there is a GPU. Take the generic loop instead.

A graph with those ops would not run without a GPU, and they take only masks that pad at the end.
"""

import functools
from types import ModuleType
from typing import Any, Callable

from ..internals import keras_module, replace


def apply(keras: ModuleType) -> None:
    replace(keras_module(keras, "backend.tensorflow.rnn"), "_is_gpu_available", lambda: False)

    for layer in (keras.layers.LSTM, keras.layers.GRU):
        layer.inner_loop = _never_insisting(layer.inner_loop)


def _never_insisting(inner_loop: Callable[..., Any]) -> Callable[..., Any]:
    """`use_cudnn=True` would make the generic loop an error."""

    @functools.wraps(inner_loop)
    def run(layer: Any, *arguments: Any, **options: Any) -> Any:
        if getattr(layer, "use_cudnn", None) is not True:
            return inner_loop(layer, *arguments, **options)
        layer.use_cudnn = "auto"
        try:
            return inner_loop(layer, *arguments, **options)
        finally:
            layer.use_cudnn = True

    return run
