"""Keras 3 reads each step's logs inside a bare `except`.

With a GPU, that read is where the wait is, and so where most presses of Ctrl-C arrive.
"""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any, Callable

from ..internals import keras_module


def apply(keras: ModuleType) -> None:
    tf = importlib.import_module("tensorflow")
    utilities = keras_module(keras, "utils.python_utils")
    trainer = keras_module(keras, "backend.tensorflow.trainer")

    def read(value: Any) -> Any:
        if not isinstance(value, tf.__internal__.EagerTensor) or not value.dtype.is_numeric:
            return value
        array = value.numpy()  # The tensor keeps it, so that Keras's own read does not wait.
        return value if value.shape.rank else array

    def reading_first(pythonify: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            *model, logs = arguments
            return pythonify(*model, {key: read(value) for key, value in (logs or {}).items()})

        return run

    # Before 3.6 it is a method.
    readers = (
        (utilities, "pythonify_logs"),
        (trainer, "pythonify_logs"),
        (keras.Model, "_pythonify_logs"),
    )
    for owner, name in readers:
        if hasattr(owner, name):
            setattr(owner, name, reading_first(getattr(owner, name)))
