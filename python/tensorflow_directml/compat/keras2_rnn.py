"""Keras 2 and tf-keras: LSTM and GRU emit cuDNN ops on any GPU. Take the generic loop instead."""

import inspect
import logging
from types import ModuleType

from .internals import keras_module

_FLAG = "_could_use_gpu_kernel"


def apply(keras: ModuleType) -> None:
    layers = (
        keras_module(keras, "layers.rnn.lstm").LSTM,
        keras_module(keras, "layers.rnn.gru").GRU,
    )
    for layer in layers:
        if _FLAG not in inspect.unwrap(layer.__init__).__code__.co_names:
            raise AttributeError(f"{layer.__name__} no longer sets {_FLAG}")
    for layer in layers:
        # A property, since wrapping __init__ would hide the signature that Keras inspects.
        setattr(layer, _FLAG, property(lambda self: False, lambda self, value: None))
    logging.getLogger("tensorflow").addFilter(_is_not_about_cudnn)


def _is_not_about_cudnn(record: logging.LogRecord) -> bool:
    """Keras would blame the layer's arguments, once for each layer."""
    return "will not use cuDNN kernels" not in str(record.msg)
