"""Keras 3: its generic loop costs some thirty dispatches a step, and the plugin's own op a few.

The op stands in for Keras's own code alone: a layer or a cell that a program has subclassed or
patched takes the loop.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any, Callable

import tensorflow as tf

from .. import stand_ins
from . import fused_rnn, rnn_layers

# What the op does the work of. Keras itself wraps other methods, such as `build`, in each layer.
_METHODS = (
    *("__call__", "call", "inner_loop", "get_initial_state", "get_dropout_mask"),
    *("_maybe_config_dropout_masks", "_compute_carry_and_output"),
    "_compute_carry_and_output_fused",
)
# Of the loop's variables, after two counters and their limit.
_LIST_OF_OUTPUTS = 3


def apply(keras: ModuleType) -> None:
    if not fused_rnn.exists():
        return
    stand_ins.watch_gradients()
    cells = {keras.layers.LSTM: keras.layers.LSTMCell, keras.layers.GRU: keras.layers.GRUCell}
    call_both_ways = keras.layers.Bidirectional.call
    original: dict[type, list[Any]] = {}

    def methods_of(kind: type) -> list[Any]:
        return [vars(each).get(name) for each in kind.__mro__ for name in _METHODS]

    def is_keras_own(layer: Any) -> bool:
        is_patched = any(name in vars(layer) for name in _METHODS)
        return not is_patched and original.get(type(layer)) == methods_of(type(layer))

    def can_fuse(layer: Any, training: Any) -> bool:
        cell: Any = getattr(layer, "cell", None)
        return bool(
            type(cell) is cells.get(type(layer))
            and is_keras_own(layer)
            and is_keras_own(cell)
            and cell.built
            and _is_plain(layer, keras, training)
            and rnn_layers.is_wanted()
        )

    def fusing(inner_loop: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(inner_loop)
        def loop(
            layer: Any, sequences: Any, initial_state: Any, mask: Any, training: Any = False
        ) -> Any:
            fuses = can_fuse(layer, training) and _takes(layer, sequences, initial_state, mask)
            if fuses and tf.executing_eagerly():
                results = _run_eagerly(layer, sequences, initial_state, mask, training)
                return results or inner_loop(layer, sequences, initial_state, mask, training)
            results = inner_loop(layer, sequences, initial_state, mask, training)
            if fuses:
                _note_loop(layer, results[2], _dropout_mask(layer.cell, training))
            return results

        return loop

    @functools.wraps(call_both_ways)
    def call(
        self: Any, sequences: Any, initial_state: Any = None, mask: Any = None, training: Any = None
    ) -> Any:
        if tf.executing_eagerly() or not can_fuse(self.forward_layer, training):
            return call_both_ways(self, sequences, initial_state, mask, training)
        noted = stand_ins.in_graph(tf.compat.v1.get_default_graph())
        count = len(noted)
        results = call_both_ways(self, sequences, initial_state, mask, training)
        layers = [self.forward_layer, self.backward_layer]
        if len(noted) == count + 2 and _mirror_each_other(layers, sequences, mask):
            parts = [each.parts[0] for each in noted[count:]]
            noted[count:] = [stand_ins.StandIn(parts, _computation(layers))]
        return results

    keras.layers.Bidirectional.call = call
    for kind in cells:
        kind.inner_loop = fusing(kind.inner_loop)
    original.update((kind, methods_of(kind)) for kind in (*cells, *cells.values()))


def _weights(cell: Any) -> list[Any]:
    return [cell.kernel, cell.recurrent_kernel, cell.bias]


def _is_plain(layer: Any, keras: ModuleType, training: Any) -> bool:
    cell = layer.cell
    activations = keras.activations
    drops_by_gate = cell.recurrent_dropout or (cell.dropout and cell.implementation != 2)
    return bool(
        not tf.is_tensor(training)
        and not (training and drops_by_gate)
        and (cell.activation, cell.recurrent_activation) == (activations.tanh, activations.sigmoid)
        and cell.use_bias
        and all(isinstance(each, keras.Variable) and _is_on_gpu(each) for each in _weights(cell))
        and getattr(cell, "reset_after", True)
        and cell.compute_dtype in rnn_layers.DTYPES
        and cell.activity_regularizer is None
        and getattr(layer, "use_cudnn", "auto") is not False
        and not layer.unroll
    )


def _is_on_gpu(variable: Any) -> bool:
    return "GPU" in getattr(getattr(variable, "_value", None), "device", "")


def _takes(layer: Any, sequences: Any, states: Any, mask: Any) -> bool:
    def is_like(tensor: Any, rank: int) -> bool:
        dtype = getattr(tensor, "dtype", None)
        return dtype == layer.cell.compute_dtype and len(tensor.shape) == rank

    mask = tf.nest.flatten(mask)[0]
    return (
        isinstance(sequences, tf.Tensor)
        and isinstance(states, list)
        and len(states) == len(tf.nest.flatten(layer.cell.state_size))
        and all(tf.TensorShape(each.shape).rank is not None for each in (sequences, *states))
        and is_like(sequences, 3)
        and all(is_like(state, 2) for state in states)
        and (mask is None or (isinstance(mask, tf.Tensor) and mask.shape.rank == 2))
    )


def _dropout_mask(cell: Any, training: Any) -> Any:
    """The layer has drawn it before the loop."""
    return cell._dropout_mask if training and 0 < cell.dropout < 1 else None


def _run_eagerly(layer: Any, x: Any, states: list[Any], mask: Any, training: Any) -> Any:
    """None if the shapes do not fit."""
    direction = rnn_layers.Direction(
        [tf.convert_to_tensor(each) for each in states],  # A stateful layer's are variables.
        [tf.convert_to_tensor(each.value) for each in _weights(layer.cell)],
        layer.return_sequences,
        layer.zero_output_for_mask,
    )
    x = tf.transpose(x, [1, 0, 2])
    if (mask := tf.nest.flatten(mask)[0]) is not None:
        mask = tf.transpose(tf.cast(mask, tf.bool))
    if not rnn_layers.fits_exactly(x, mask, direction):
        return None
    if layer.go_backwards:
        x, mask = x[::-1], None if mask is None else mask[::-1]
    if (kept := _dropout_mask(layer.cell, training)) is not None:
        x *= kept
    outputs, *states = rnn_layers.run_eagerly(x, mask, direction)
    return outputs[-1], tf.transpose(outputs, [1, 0, 2]), states


def _note_loop(layer: Any, states: Any, dropout_mask: Any) -> None:
    """Its inputs are the weights, the states, the steps, and any masks of dropout and of steps."""
    op = states[0].op
    if op.type != "While" or any(each.op is not op for each in states):
        return
    inputs = {id(each): index for index, each in enumerate(op.inputs)}
    handles = [op.graph.capture(each._value.handle) for each in _weights(layer.cell)]
    lists = [each for each in op.inputs if each.op.type == "TensorListFromTensor"]
    lists.sort(key=lambda each: each.op.inputs[0].dtype == tf.bool)
    others = [*lists[:1], *([] if dropout_mask is None else [dropout_mask]), *lists[1:]]
    if len(lists) not in (1, 2) or any(id(each) not in inputs for each in handles + others):
        return
    carried = [each.value_index for each in states]
    taken = [
        *(inputs[id(each)] for each in handles),
        *carried,
        *(inputs[id(each)] for each in others),
    ]
    part = stand_ins.Part(op, taken, [_LIST_OF_OUTPUTS, *carried])
    stand_ins.in_graph(op.graph).append(stand_ins.StandIn([part], _computation([layer])))


def _computation(layers: list[Any]) -> Callable[[list[list[Any]], bool], list[list[Any]]]:
    # As they are now: the layer may have changed by the time that the function is called.
    options = [(each.return_sequences, each.zero_output_for_mask) for each in layers]
    end = 3 + len(tf.nest.flatten(layers[0].cell.state_size))

    def compute(inputs: list[list[Any]], trains: bool) -> list[list[Any]]:
        directions = [
            rnn_layers.Direction(own[3:end], own[:3], *each) for own, each in zip(inputs, options)
        ]
        x, *masks = inputs[0][end:]
        mask = masks.pop()[..., 0] if masks and masks[-1].dtype == tf.bool else None
        return rnn_layers.run(x * masks[0] if masks else x, mask, directions, trains)

    return compute


def _mirror_each_other(layers: list[Any], sequences: Any, mask: Any) -> bool:
    """Whether the one's steps are the other's in reverse, so that one op can take both."""

    def traits(layer: Any) -> tuple[Any, ...]:
        dtypes = layer.cell.compute_dtype, layer.cell.variable_dtype, layer.compute_dtype
        return type(layer), layer.cell.kernel.shape, dtypes, layer.autocast

    forward, backward = layers
    mask, steps = tf.nest.flatten(mask)[0], sequences.shape[1]
    return bool(
        traits(forward) == traits(backward)
        and backward.go_backwards != forward.go_backwards
        and not (forward.cell.dropout or backward.cell.dropout)
        and (mask is None or (steps is not None and mask.shape[1] == steps))
    )
