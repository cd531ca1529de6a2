"""The plugin's own op for a whole LSTM or GRU layer, and its gradients.

Its inputs are these, where D counts the directions and W is the units times the gates:

    sequences [steps, batch, features], mask [steps, batch] or a scalar for none,
    first output and first state [D, batch, units], kernel [D, features, W],
    recurrent kernel [D, units, W], bias [D, 1, W] or, for a GRU, [D, 2, W].

It gives the outputs [1 + steps, D, batch, units] in the order that they were taken, beginning with
the first, and the last state. A GRU passes its state through. A masked step repeats the one before.
The second direction starts at the last step.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_library, op_def_registry

_OP, _GRADIENT, _INFERENCE = "_DmlRecurrent", "_DmlRecurrentGrad", "_DmlRecurrentInference"
_INPUTS = ("x", "mask", "h", "c", "kernel", "recurrent_kernel", "bias")
_HISTORY = ("outputs", "states", "gates")


def exists() -> bool:
    return op_def_registry.get(_OP) is not None


def _apply(op: str, inputs: dict[str, Any], **attributes: Any) -> Any:
    attributes["first_reversed"] = 1
    pairs = ("T", inputs["x"].dtype.as_datatype_enum, *sum(attributes.items(), ()))
    if tf.executing_eagerly():
        count, given = len(op_def_registry.get(op).output_arg), list(inputs.values())
        outputs = execute.execute(op.encode(), count, given, pairs, context.context())
    else:
        outputs = op_def_library.apply_op(op, name="recurrent", **inputs, **attributes)
        given = outputs[0].op.inputs
    if execute.must_record_gradient():
        execute.record_gradient(op, given, pairs, outputs)
    return outputs


def _shaped(tensor: Any, shape: Any) -> Any:
    return tensor if tf.executing_eagerly() else tf.ensure_shape(tensor, shape)


def run(inputs: Sequence[Any], is_lstm: bool, trains: bool, keeps_outputs: bool) -> tuple[Any, Any]:
    """Unless it does one of those two, the outputs are the last alone."""
    given = dict(zip(_INPUTS, inputs))
    if trains:
        outputs, state, *_ = _apply(_OP, given, is_lstm=is_lstm)
    else:
        outputs, state = _apply(_INFERENCE, given, is_lstm=is_lstm, keeps_outputs=keeps_outputs)
    steps, carry = given["x"].shape[0], given["h"].shape
    count = 1 if not (trains or keeps_outputs) else None if steps is None else steps + 1
    return _shaped(outputs, [count, *carry]), _shaped(state, carry)


def _run_in_plain_ops(inputs: Sequence[Any], is_lstm: bool) -> list[Any]:
    """The same, in ops that have gradients of every order."""
    x, mask, first_output, first_state, kernel, recurrent_kernel, bias = inputs

    def as_taken(steps: Any) -> Any:
        return tf.stack([steps, steps[::-1]][: first_output.shape[0]], 1)

    def step(carry: tuple[Any, Any], now: tuple[Any, Any]) -> tuple[Any, Any]:
        (h, c), (given, active) = carry, now
        given, recalled = given @ kernel + bias[:, :1], h @ recurrent_kernel
        if is_lstm:
            enter, keep, candidate, leave = tf.split(given + recalled, 4, -1)
            new_c = tf.sigmoid(keep) * c + tf.sigmoid(enter) * tf.tanh(candidate)
            new_h = tf.sigmoid(leave) * tf.tanh(new_c)
        else:
            given, recalled = tf.split(given, 3, -1), tf.split(recalled + bias[:, 1:], 3, -1)
            update, reset = (tf.sigmoid(given[gate] + recalled[gate]) for gate in (0, 1))
            new_h, new_c = update * h + (1 - update) * tf.tanh(given[2] + reset * recalled[2]), c
        return _shaped(tf.where(active, new_h, h), h.shape), _shaped(
            tf.where(active, new_c, c), c.shape
        )

    active = tf.broadcast_to(mask, tf.shape(x)[:2])[..., None]
    outputs, states = tf.scan(step, (as_taken(x), as_taken(active)), (first_output, first_state))
    return [tf.concat([first_output[None], outputs], 0), states[-1]]


def _gradient(op: Any, d_outputs: Any, d_state: Any, *_: Any) -> list[Any]:
    outputs, state, *history = op.outputs
    given = dict(zip(_INPUTS + _HISTORY, [*op.inputs, outputs, *history]))
    for name, slope, value in (("d_outputs", d_outputs, outputs), ("d_state", d_state, state)):
        given[name] = tf.zeros_like(value) if slope is None else tf.convert_to_tensor(slope)
    d_x, *others = _apply(_GRADIENT, given, is_lstm=op.get_attr("is_lstm"))
    return [
        None if gradient is None else _shaped(gradient, each.shape)
        for gradient, each in zip([d_x, None, *others], op.inputs)
    ]


def _second_gradient(op: Any, *given: Any) -> list[Any]:
    # Fresh tensors, so that no gradient flows through what these were computed from.
    x, mask, *rest, _, _, _, d_outputs, d_state = map(tf.identity, op.inputs)
    sources, slopes = [x, *rest], [d_outputs, d_state]
    with tf.GradientTape() as outer:
        outer.watch(sources + slopes)
        with tf.GradientTape() as inner:
            inner.watch(sources)
            outputs = _run_in_plain_ops([x, mask, *rest], op.get_attr("is_lstm"))
        firsts = inner.gradient(outputs, sources, slopes, tf.UnconnectedGradients.ZERO)
    weights = [tf.zeros_like(own) if each is None else each for own, each in zip(firsts, given)]
    d_x, *d_rest, d_d_outputs, d_d_state = outer.gradient(firsts, sources + slopes, weights)
    return [d_x, None, *d_rest, None, None, None, d_d_outputs, d_d_state]


tf.RegisterGradient(_OP)(_gradient)
tf.RegisterGradient(_GRADIENT)(_second_gradient)
