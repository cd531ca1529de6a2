"""Keras 2 and tf-keras: their loop costs some thirty dispatches a step, and the plugin's op a few.

The op stands in for the function that Keras itself would swap for cuDNN's.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any, Callable

import tensorflow as tf

from .. import stand_ins
from ..internals import keras_module, replace
from . import fused_rnn, rnn_layers

_TENSORS = ("inputs", "init_h", "init_c", "kernel", "recurrent_kernel", "bias", "mask")


def apply(keras: ModuleType) -> None:
    if fused_rnn.exists():
        stand_ins.watch_gradients()
        for kind in ("lstm", "gru"):
            _adapt(keras_module(keras, f"layers.rnn.{kind}"), kind)


def _adapt(module: Any, kind: str) -> None:
    name, selection = f"standard_{kind}", f"{kind}_with_backend_selection"
    loop, select = getattr(module, name), getattr(module, selection)
    utilities = module.gru_lstm_utils

    def run(*arguments: Any, **given: Any) -> Any:
        if tf.executing_eagerly() and not arguments and _can_fuse(given):
            x, mask, direction = _arranged(given, _tensors(given))
            if rnn_layers.fits_exactly(x, mask, direction):
                results = _as_returned(given, rnn_layers.run_eagerly(x, mask, direction))
                return *results, utilities.runtime(utilities.RUNTIME_CPU)
        return loop(*arguments, **given)

    @functools.wraps(select)
    def note_call(*arguments: Any, **given: Any) -> Any:
        results = select(*arguments, **given)
        if not arguments and getattr(module, name) is standard and _can_fuse(given):
            _note(given, results[:-1])
        return results

    # Its name and its signature are those of a function in the saved graph.
    standard = tf.__internal__.decorator.make_decorator(loop, run)
    replace(module, name, standard)
    replace(module, selection, note_call)


def _tensors(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in _TENSORS if given.get(name) is not None}


def _can_fuse(given: dict[str, Any]) -> bool:
    tensors = _tensors(given)
    ranks = {"inputs": 3, "bias": 1 if "init_c" in given else 2}
    dtype = getattr(given["inputs"], "dtype", None)
    return bool(
        given["sequence_lengths"] is None
        and all(isinstance(each, tf.Tensor) for each in tensors.values())
        and all(each.shape.rank == ranks.get(name, 2) for name, each in tensors.items())
        and all(each.dtype == dtype for name, each in tensors.items() if name != "mask")
        and dtype in rnn_layers.DTYPES
        and rnn_layers.is_wanted()
    )


def _arranged(options: dict[str, Any], tensors: dict[str, Any]) -> tuple[Any, Any, Any]:
    def as_taken(steps: Any) -> Any:
        if not options["time_major"]:
            steps = tf.transpose(steps, [1, 0, 2][: steps.shape.rank])
        return steps[::-1] if options["go_backwards"] else steps

    mask = as_taken(tf.cast(tensors["mask"], tf.bool)) if "mask" in tensors else None
    direction = rnn_layers.Direction(
        [tensors[name] for name in ("init_h", "init_c") if name in tensors],
        [tensors[name] for name in ("kernel", "recurrent_kernel", "bias")],
        options["return_sequences"],
        options["zero_output_for_mask"],
    )
    return as_taken(tensors["inputs"]), mask, direction


def _as_returned(options: dict[str, Any], results: list[Any]) -> list[Any]:
    outputs, *states = results
    return [
        outputs[-1],
        outputs if options["time_major"] else tf.transpose(outputs, [1, 0, 2]),
        *states,
    ]


def _note(given: dict[str, Any], results: Any) -> None:
    op, names = results[0].op, list(_tensors(given))
    is_call = op.type.endswith("PartitionedCall") and len(op.inputs) == len(names)
    if is_call and all(each is own for each, own in zip(results, op.outputs)):
        options = {name: value for name, value in given.items() if name not in _TENSORS}
        part = stand_ins.Part(op, list(range(len(names))), list(range(len(results))))
        stand_ins.in_graph(op.graph).append(stand_ins.StandIn([part], _computation(options, names)))


def _computation(
    options: dict[str, Any], names: list[str]
) -> Callable[[list[list[Any]], bool], list[list[Any]]]:
    def compute(inputs: list[list[Any]], trains: bool) -> list[list[Any]]:
        x, mask, direction = _arranged(options, dict(zip(names, inputs[0])))
        return [_as_returned(options, rnn_layers.run(x, mask, [direction], trains)[0])]

    return compute
