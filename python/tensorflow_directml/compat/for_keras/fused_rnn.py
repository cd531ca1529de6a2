"""The plugin's own op for a whole LSTM or GRU layer, and its gradients.

Its inputs are these, where D counts the directions and W is the units times the gates:

    sequences [batch, steps, features], mask [batch, steps] or a scalar for none,
    first output and first state [D, batch, units], kernel [D, features, W],
    recurrent kernel [D, units, W], bias [D, 1, W] or, for a GRU, [D, 2, W].

It gives the outputs [1 + steps, D, batch, units] in the order that they were taken, beginning with
the first, and the last state. A GRU passes its state through. A masked step repeats the one before.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import execute
from tensorflow.python.framework import op_def_library, op_def_registry

_OP, _GRADIENT = "_DmlRecurrent", "_DmlRecurrentGrad"
_INPUTS = ("x", "mask", "h", "c", "kernel", "recurrent_kernel", "bias")
_HISTORY = ("outputs", "states", "gates")


def exists() -> bool:
    return op_def_registry.get(_OP) is not None


def _apply(op: str, name: str, inputs: dict[str, Any], attributes: dict[str, Any]) -> Any:
    outputs = op_def_library.apply_op(op, name=name, **inputs, **attributes)
    if execute.must_record_gradient():
        pairs = tuple(item for pair in attributes.items() for item in pair)
        execute.record_gradient(op, outputs[0].op.inputs, pairs, outputs)
    return outputs


def run(inputs: Sequence[Any], is_lstm: bool, first_reversed: int) -> tuple[Any, Any]:
    given = dict(zip(_INPUTS, inputs))
    attributes = {"is_lstm": is_lstm, "first_reversed": first_reversed}
    outputs, state, *_ = _apply(_OP, "recurrent", given, attributes)
    steps, carry = given["x"].shape[1], given["h"].shape
    outputs = tf.ensure_shape(outputs, [None if steps is None else steps + 1, *carry])
    return outputs, tf.ensure_shape(state, carry)


def run_in_plain_ops(inputs: Sequence[Any], is_lstm: bool, first_reversed: int) -> tuple[Any, Any]:
    """The same, in ops that have gradients of every order."""
    x, mask, first_output, first_state, kernel, recurrent_kernel, bias = inputs

    def as_taken(batch_major: Any) -> Any:
        steps = tf.transpose(batch_major, [1, 0, 2])
        ways = range(first_output.shape[0])
        return tf.stack([steps if way < first_reversed else steps[::-1] for way in ways], 1)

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
        new_h, new_c = tf.where(active, new_h, h), tf.where(active, new_c, c)
        return tf.ensure_shape(new_h, h.shape), tf.ensure_shape(new_c, c.shape)

    active = tf.broadcast_to(mask, tf.shape(x)[:2])[..., None]
    outputs, states = tf.scan(step, (as_taken(x), as_taken(active)), (first_output, first_state))
    return tf.concat([first_output[None], outputs], 0), states[-1]


def _attributes(op: Any) -> dict[str, Any]:
    return {name: op.get_attr(name) for name in ("is_lstm", "first_reversed")}


def _gradient(op: Any, d_outputs: Any, d_state: Any, *_: Any) -> list[Any]:
    outputs, state, *history = op.outputs
    given = dict(zip(_INPUTS + _HISTORY, [*op.inputs, outputs, *history]))
    given["d_outputs"] = tf.zeros_like(outputs) if d_outputs is None else d_outputs
    given["d_state"] = tf.zeros_like(state) if d_state is None else d_state
    d_x, *others = _apply(_GRADIENT, "recurrent_gradient", given, _attributes(op))
    return [
        None if gradient is None else tf.ensure_shape(gradient, each.shape)
        for gradient, each in zip([d_x, None, *others], op.inputs)
    ]


def _second_gradient(op: Any, *given: Any) -> list[Any]:
    # Fresh tensors, so that no gradient flows through what these were computed from.
    x, mask, *rest, _, _, _, d_outputs, d_state = map(tf.identity, op.inputs)
    sources = [x, *rest]
    outputs = run_in_plain_ops([x, mask, *rest], **_attributes(op))
    zero = tf.UnconnectedGradients.ZERO
    firsts = tf.gradients(list(outputs), sources, [d_outputs, d_state], unconnected_gradients=zero)
    terms = [tf.reduce_sum(a * tf.stop_gradient(b)) for a, b in zip(firsts, given) if b is not None]
    d_x, *d_rest, d_d_outputs, d_d_state = tf.gradients(terms, [*sources, d_outputs, d_state])
    return [d_x, None, *d_rest, None, None, None, d_d_outputs, d_d_state]


tf.RegisterGradient(_OP)(_gradient)
tf.RegisterGradient(_GRADIENT)(_second_gradient)
