"""Keras 3: its generic loop costs some thirty dispatches a step, and the plugin's own op a few.

Only the plugin knows that op, so it goes only into the steps of `fit`, `evaluate` and `predict`,
whose graphs are never saved. It stands in for Keras's own code alone: a layer or a cell that a
program has subclassed or patched takes the loop.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any, Callable

import tensorflow as tf

from ... import _native
from .. import placement
from . import fused_rnn

# The op keeps the gates of every step. The loop does too, but only when it trains.
_MOST_GATE_BYTES = {True: 1 << 30, False: 1 << 27}
_DTYPES = ("float32", "float16", "bfloat16")
_STEPS = ("one_step_on_data", "one_step_on_data_distributed")
# What the op does the work of. Keras itself wraps other methods, such as `build`, in each layer.
_METHODS = (
    *("__call__", "call", "inner_loop", "get_initial_state", "get_dropout_mask"),
    *(
        "_maybe_config_dropout_masks",
        "_compute_carry_and_output",
        "_compute_carry_and_output_fused",
    ),
)
Result = tuple[Any, Any, list[Any]]  # The last output, all outputs, and the states.


def apply(keras: ModuleType) -> None:
    if not fused_rnn.exists():
        return
    cells = {keras.layers.LSTM: keras.layers.LSTMCell, keras.layers.GRU: keras.layers.GRUCell}
    generic_loop, call_both_ways = keras.layers.RNN.inner_loop, keras.layers.Bidirectional.call
    graph = tf.compat.v1.get_default_graph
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
            and not tf.executing_eagerly()
            and getattr(graph(), "name", "") in _STEPS
            and is_keras_own(layer)
            and is_keras_own(cell)
            and cell.built
            and _is_plain(layer, keras, training)
            and placement.runs_on_gpu(tf)
            and _native.query("fusion")
        )

    def run(layers: list[Any], x: Any, first: list[Any], mask: Any, training: Any) -> Any:
        def by_loop() -> list[Result]:
            loops = (generic_loop(each, x, first, mask, training) for each in layers)
            return [(last, outputs, list(states)) for last, outputs, states in loops]

        by_op = functools.partial(_run_fused, layers, x, first, mask, training)
        fits = _fits(layers, x, first, mask, training)
        return (
            tf.cond(fits, by_op, by_loop) if tf.is_tensor(fits) else by_op() if fits else by_loop()
        )

    def fusing(inner_loop: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(inner_loop)
        def loop(
            layer: Any, sequences: Any, initial_state: Any, mask: Any, training: Any = False
        ) -> Any:
            pair = {} if tf.executing_eagerly() else getattr(graph(), "_tfdml_pair", {})
            if id(layer) in pair and isinstance(pair[id(layer)], tuple):
                return pair.pop(id(layer))
            if not can_fuse(layer, training) or not _takes(layer, sequences, initial_state, mask):
                return inner_loop(layer, sequences, initial_state, mask, training)
            # A stateful layer's are variables.
            first = [tf.convert_to_tensor(each) for each in initial_state]
            # The second direction starts from the same zeros, as neither was given a state.
            layers = [layer, *filter(None, [pair.pop(id(layer), None)])]
            own, *others = run(layers, sequences, first, tf.nest.flatten(mask)[0], training)
            pair.update((id(each), tuple(result)) for each, result in zip(layers[1:], others))
            return own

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
    original.update((kind, methods_of(kind)) for kind in (*cells, *cells.values()))


def _is_plain(layer: Any, keras: ModuleType, training: Any) -> bool:
    cell = layer.cell
    activations = keras.activations
    weights = (cell.kernel, cell.recurrent_kernel, cell.bias)
    drops_by_gate = cell.recurrent_dropout or (cell.dropout and cell.implementation != 2)
    return bool(
        not tf.is_tensor(training)
        and not (training and drops_by_gate)
        and (cell.activation, cell.recurrent_activation) == (activations.tanh, activations.sigmoid)
        and cell.use_bias
        and all(isinstance(each, keras.Variable) and _is_on_gpu(each) for each in weights)
        and getattr(cell, "reset_after", True)
        and cell.compute_dtype in _DTYPES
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


def _fits(layers: list[Any], x: Any, first: list[Any], mask: Any, training: Any) -> Any:
    """Whether no shape is broadcast, and the gates are few enough. A tensor, if it must be."""

    def sizes(tensor: Any) -> list[Any]:
        known = enumerate(tensor.shape)
        return [tf.shape(tensor)[axis] if size is None else size for axis, size in known]

    cell, (batch, steps, features) = layers[0].cell, sizes(x)
    step_bytes = len(layers) * cell.kernel.shape[1] * x.dtype.size
    actual = [features, *(size for state in first for size in sizes(state))]
    wanted = [cell.kernel.shape[0], *[batch, cell.units] * len(first)]
    if mask is not None:
        actual, wanted = actual + sizes(mask), [*wanted, batch, steps]
    tests = [batch * steps > 0, batch * steps <= _MOST_GATE_BYTES[bool(training)] // step_bytes]
    tests += [tf.equal(a, b) if tf.is_tensor(a + b) else a == b for a, b in zip(actual, wanted)]
    if any(test is False for test in tests):
        return False
    unknown = [test for test in tests if test is not True]
    return functools.reduce(tf.logical_and, unknown) if unknown else True


def _are_alike(forward: Any, backward: Any) -> bool:
    def traits(layer: Any) -> tuple[Any, ...]:
        cell = layer.cell
        return (
            type(layer),
            cell.kernel.shape,
            cell.compute_dtype,
            layer.compute_dtype,
            layer.autocast,
        )

    return bool(
        traits(forward) == traits(backward)
        and backward.go_backwards
        and not forward.go_backwards
        and not any(each.stateful or each.cell.dropout for each in (forward, backward))
    )


def _run_fused(
    layers: list[Any], x: Any, first: list[Any], mask: Any, training: Any
) -> list[Result]:
    cell = layers[0].cell
    is_lstm = len(first) == 2
    if training and 0 < cell.dropout < 1:
        x *= cell.get_dropout_mask(x[:, 0])[:, None]
    if mask is not None:
        mask = tf.cast(mask, tf.bool)

    def stacked(name: str) -> Any:
        return tf.stack([tf.cast(getattr(each.cell, name).value, x.dtype) for each in layers])

    inputs = [
        x,
        True if mask is None else mask,
        *(tf.stack([first[index]] * len(layers)) for index in (0, -1)),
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
