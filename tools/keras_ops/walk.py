"""Calls a function of `keras.ops` in a graph, on tensors of the GPU's, and sees what crosses."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tensorflow_directml

from tools.keras_ops.arguments import NOT_GRAPH_OPS, arguments_for


@functools.cache
def functions() -> dict[str, Callable[..., Any]]:
    """Each under one name, though most are also in `ops.nn`, `ops.linalg` or `ops.numpy`."""
    names: dict[Callable[..., Any], str] = {}
    spaces = {f"{name}.": each for name, each in vars(keras.ops).items() if inspect.ismodule(each)}
    for prefix, space in {"": keras.ops, **spaces}.items():
        for name, value in sorted(vars(space).items()):
            if inspect.isfunction(value) and name not in NOT_GRAPH_OPS:
                names.setdefault(value, prefix + name)
    return dict(sorted((name, function) for function, name in names.items()))


def _widened(value: Any) -> Any:
    """A function takes and returns int32 in host memory, which is no doing of the op's."""
    is_int32 = getattr(value, "dtype", None) == tf.int32
    return tf.cast(value, tf.int64) if is_int32 else value


def observe(name: str) -> dict[str, Any]:
    """Empty if the call stays on the GPU."""
    function = functions()[name]
    arguments, options = arguments_for(name, function)
    leaves = tf.nest.flatten(arguments)
    arrays = {i: leaf for i, leaf in enumerate(leaves) if isinstance(leaf, np.ndarray)}

    def call(*tensors: Any) -> Any:
        fed = {i: tf.cast(tensor, arrays[i].dtype) for i, tensor in zip(arrays, tensors)}
        given = tf.nest.pack_sequence_as(arguments, [fed.get(*each) for each in enumerate(leaves)])
        return [_widened(each) for each in tf.nest.flatten(function(*given, **options))]

    tensors = [
        tf.constant(each, tf.int64 if each.dtype == "int32" else None) for each in arrays.values()
    ]
    try:
        traced = tf.function(call, autograph=False).get_concrete_function(*tensors)
    except tf.errors.OperatorNotAllowedInGraphError:
        traced = call  # Keras has written it for eager execution alone.
    before = tensorflow_directml.stats()
    traced(*tensors)
    after = tensorflow_directml.stats()
    ops = sorted(op for op, count in after.fallbacks.items() if count != before.fallbacks.get(op))
    found = {"fallbacks": ops, "waits": after.readbacks > before.readbacks}
    return {key: value for key, value in found.items() if value}
