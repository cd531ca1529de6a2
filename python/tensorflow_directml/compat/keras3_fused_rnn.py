"""Keras 3: its generic loop costs some thirty dispatches a step, and the plugin's own op four.

Only the plugin knows that op, so it goes only into the steps of `fit`, `evaluate` and `predict`,
whose graphs are never saved.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any, Callable

import tensorflow as tf

from .. import _native
from . import fused_rnn, placement

# The op keeps the gates of every step. The loop does too, but only when it trains.
_MOST_GATE_BYTES = {True: 1 << 30, False: 1 << 27}
_DTYPES = ("float32", "float16", "bfloat16")
Result = tuple[Any, Any, list[Any]]  # The last output, all outputs, and the states.


def apply(keras: ModuleType) -> None:
    if not fused_rnn.exists():
        return
    cells = {keras.layers.LSTM: keras.layers.LSTMCell, keras.layers.GRU: keras.layers.GRUCell}
    generic_loop, call_both_ways = keras.layers.RNN.inner_loop, keras.layers.Bidirectional.call
    graph = tf.compat.v1.get_default_graph

    def can_fuse(layer: Any, training: Any) -> bool:
        cell = getattr(layer, "cell", None)
        return bool(
            type(cell) is cells.get(type(layer))
            and not tf.executing_eagerly()
            and getattr(graph(), "name", "").startswith("one_step_on_data")
            and placement.runs_on_gpu(tf)
            and _native.query("fusion")
            and _is_plain(layer, keras.activations, training)
        )

    def run(layers: list[Any], x: Any, firsts: list[Any], mask: Any, training: Any) -> Any:
        def by_loop() -> list[Result]:
            loops = (
                generic_loop(each, x, first, mask, training) for each, first in zip(layers, firsts)
            )
            return [(last, outputs, list(states)) for last, outputs, states in loops]

        step_bytes = len(layers) * layers[0].cell.kernel.shape[1] * x.dtype.size
        most_steps = _MOST_GATE_BYTES[bool(training)] // step_bytes
        by_op = functools.partial(_run_fused, layers, x, firsts, mask, training)
        if x.shape[:2].is_fully_defined():
            return by_op() if 0 < x.shape[:2].num_elements() <= most_steps else by_loop()
        steps = tf.shape(x)[0] * tf.shape(x)[1]
        return tf.cond((steps > 0) & (steps <= most_steps), by_op, by_loop)

    def fusing(inner_loop: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(inner_loop)
        def loop(
            layer: Any, sequences: Any, initial_state: Any, mask: Any, training: Any = False
        ) -> Any:
            pair = getattr(graph(), "_tfdml_pair", {})
            if id(layer) in pair and isinstance(pair[id(layer)], tuple):
                return pair.pop(id(layer))
            if not can_fuse(layer, training) or not _takes(layer, sequences, mask):
                return inner_loop(layer, sequences, initial_state, mask, training)
            layers, firsts = [layer], [initial_state]
            if backward := pair.pop(id(layer), None):
                layers.append(backward)
                firsts.append(initial_state)  # Zeros, as neither was given any.
            results = run(layers, sequences, firsts, tf.nest.flatten(mask)[0], training)
            if backward:
                pair[id(backward)] = tuple(results[1])
            return results[0]

        return loop

    @functools.wraps(call_both_ways)
    def call(
        self: Any, sequences: Any, initial_state: Any = None, mask: Any = None, training: Any = None
    ) -> Any:
        forward, backward = self.forward_layer, self.backward_layer
        if initial_state is not None or not (
            can_fuse(forward, training)
            and can_fuse(backward, training)
            and _are_alike(forward, backward)
        ):
            return call_both_ways(self, sequences, initial_state, mask, training)
        # The forward layer runs both, and leaves the other's result here in its place.
        graph()._tfdml_pair = {id(forward): backward}
        try:
            return call_both_ways(self, sequences, initial_state, mask, training)
        finally:
            del graph()._tfdml_pair

    keras.layers.Bidirectional.call = call
    for kind in cells:
        kind.inner_loop = fusing(kind.inner_loop)


def _is_plain(layer: Any, activations: Any, training: Any) -> bool:
    cell = layer.cell
    drops_by_gate = cell.recurrent_dropout or (cell.dropout and cell.implementation != 2)
    return bool(
        not tf.is_tensor(training)
        and not (training and drops_by_gate)
        and (cell.activation, cell.recurrent_activation) == (activations.tanh, activations.sigmoid)
        and cell.use_bias
        and getattr(cell, "reset_after", True)
        and cell.compute_dtype in _DTYPES
        and cell.activity_regularizer is None
        and getattr(layer, "use_cudnn", "auto") is not False
        and not layer.unroll
    )


def _takes(layer: Any, sequences: Any, mask: Any) -> bool:
    mask = tf.nest.flatten(mask)[0]
    return (
        isinstance(sequences, tf.Tensor)
        and (sequences.dtype.name, sequences.shape.rank) == (layer.cell.compute_dtype, 3)
        and (mask is None or mask.shape.rank == 2)
    )


def _are_alike(forward: Any, backward: Any) -> bool:
    def traits(layer: Any) -> tuple[Any, ...]:
        return type(layer), layer.cell.units, layer.cell.compute_dtype

    return bool(
        traits(forward) == traits(backward)
        and backward.built
        and backward.go_backwards
        and not forward.go_backwards
        and not any(each.stateful or each.cell.dropout for each in (forward, backward))
    )


def _run_fused(
    layers: list[Any], x: Any, firsts: list[Any], mask: Any, training: Any
) -> list[Result]:
    cell = layers[0].cell
    is_lstm = len(firsts[0]) == 2
    if training and 0 < cell.dropout < 1:
        x *= cell.get_dropout_mask(x[:, 0])[:, None]
    if mask is not None:
        mask = tf.cast(mask, tf.bool)

    def stacked(name: str) -> Any:
        return tf.stack([tf.cast(getattr(each.cell, name).value, x.dtype) for each in layers])

    inputs = [
        x,
        True if mask is None else mask,
        *(tf.stack([first[index] for first in firsts]) for index in (0, -1)),
        stacked("kernel"),
        stacked("recurrent_kernel"),
        tf.reshape(stacked("bias"), [len(layers), -1, cell.kernel.shape[1]]),
    ]
    outputs, states = fused_rnn.run(inputs, is_lstm, int(not layers[0].go_backwards))
    last_outputs, results = outputs[-1], []
    for way, layer in enumerate(layers):
        h = last_outputs[way]
        shown = tf.transpose(outputs[1:, way], [1, 0, 2]) if layer.return_sequences else h[:, None]
        if mask is not None:
            shown = tf.where(_shows_output(layer, mask)[..., None], shown, tf.zeros([], x.dtype))
        results.append((shown[:, -1], shown, [h, states[way]][: 1 + is_lstm]))
    return results


def _shows_output(layer: Any, mask: Any) -> Any:
    """For each step that the layer returns. A masked one repeats the last output, if any."""
    taken = mask[:, ::-1] if layer.go_backwards else mask
    if not layer.zero_output_for_mask:
        taken = tf.cumsum(tf.cast(taken, tf.float32), 1) > 0
    return taken if layer.return_sequences else taken[:, -1:]
