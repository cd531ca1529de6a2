"""Keras 3 reads each step's logs inside a bare `except`.

With a GPU, that read is where the wait is, and so where most presses of Ctrl-C arrive. It also
makes a trip to the GPU for each of them.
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

    def is_usual(value: Any) -> bool:
        return (
            isinstance(value, tf.__internal__.EagerTensor)
            and value.dtype == tf.float32
            and not value.shape.rank
            and "GPU" in value.backing_device
        )

    def read_all(logs: dict[str, Any]) -> dict[str, Any]:
        usual = {key: value for key, value in logs.items() if is_usual(value)}
        if len(usual) > 1 and tf.executing_eagerly():
            together = tf.raw_ops.Pack(values=list(usual.values())).numpy()
            logs = {**logs, **dict(zip(usual, together))}
        return {key: read(value) for key, value in logs.items()}

    def reading_first(pythonify: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            *model, logs = arguments
            return pythonify(*model, read_all(logs or {}))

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
