"""What the loop of any Keras gives for an LSTM or a GRU, from the plugin's own op."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow as tf
from tensorflow.python.eager import execute

from ... import _native
from .. import placement
from . import fused_rnn

DTYPES = ("float32", "float16", "bfloat16")


@dataclass(frozen=True)
class Direction:
    states: Sequence[Any]
    weights: Sequence[Any]  #: The kernel, the recurrent kernel and the bias.
    returns_sequences: bool
    zeroes_masked_outputs: bool


def is_wanted() -> bool:
    """A session's graph is itself what a program saves."""
    is_eager_or_traced = tf.compat.v1.executing_eagerly_outside_functions()
    return bool(is_eager_or_traced and _native.query("fusion") and placement.runs_on_gpu(tf))


def fits_exactly(x: Any, mask: Any, direction: Direction) -> bool:
    """For an eager call, which leaves every error to the loop. It has the steps first."""
    kernel, recurrent_kernel, _ = direction.weights
    return bool(
        x.shape.num_elements() > 0
        and x.shape[2] == kernel.shape[0]
        and all(each.shape == [x.shape[1], recurrent_kernel.shape[0]] for each in direction.states)
        and (mask is None or mask.shape == x.shape[:2])
    )


def run_eagerly(x: Any, mask: Any, direction: Direction) -> list[Any]:
    return run(x, mask, [direction], execute.must_record_gradient())[0]


def run(x: Any, mask: Any, directions: Sequence[Direction], trains: bool) -> list[list[Any]]:
    """For each direction, its outputs in the order taken, or the last alone, and then its states.

    `x` and `mask` have the steps first, in the order of the first direction.
    """
    states = [each for direction in directions for each in direction.states]
    x, mask, states = _broadcast(x, mask, states)
    count = len(directions[0].states)
    kernel, recurrent_kernel, bias = (
        tf.cast(tf.stack(alike), x.dtype) for alike in zip(*(each.weights for each in directions))
    )
    first = [tf.stack(states[index::count]) for index in (0, count - 1)]
    bias = tf.reshape(bias, [len(directions), -1, kernel.shape[2]])
    inputs = [
        x,
        tf.constant(True) if mask is None else mask,
        *first,
        kernel,
        recurrent_kernel,
        bias,
    ]
    keeps_outputs = any(each.returns_sequences for each in directions)
    outputs, last_states = fused_rnn.run(inputs, count == 2, trains, keeps_outputs)
    last_outputs, results = outputs[-1], []
    for way, direction in enumerate(directions):
        h = last_outputs[way]
        shown = outputs[1:, way] if direction.returns_sequences else h[None]
        if mask is not None:
            shows = _shows_output(direction, mask[::-1] if way else mask)
            shown = tf.where(shows[..., None], shown, tf.zeros([], x.dtype))
        results.append([shown, h, *([last_states[way]] if count == 2 else [])])
    return results


def _broadcast(x: Any, mask: Any, states: list[Any]) -> tuple[Any, Any, list[Any]]:
    """The loop lets one example stand for all, and ignores the end of too long a mask."""
    if mask is not None and (x.shape[0] is None or mask.shape[0] != x.shape[0]):
        mask = mask[: tf.shape(x)[0]]
    batched = [(x, 1), *((each, 0) for each in states), *([] if mask is None else [(mask, 1)])]
    sizes = {each.shape[axis] for each, axis in batched}
    if None not in sizes and len(sizes) == 1:
        return x, mask, states
    batch = tf.shape(x)[1:2]
    for each, axis in batched[1:]:
        batch = tf.broadcast_dynamic_shape(batch, tf.shape(each)[axis : axis + 1])

    def widened(tensor: Any, axis: int) -> Any:
        shape = tf.shape(tensor)
        result = tf.broadcast_to(tensor, tf.concat([shape[:axis], batch, shape[axis + 1 :]], 0))
        result.set_shape([None if at == axis else size for at, size in enumerate(tensor.shape)])
        return result

    x, *rest = (widened(*each) for each in batched)
    return x, None if mask is None else rest.pop(), rest


def _shows_output(direction: Direction, mask: Any) -> Any:
    """For each step that is returned. A masked one repeats the last output, if there is one."""
    if not direction.zeroes_masked_outputs:
        mask = tf.cumsum(tf.cast(mask, tf.float32)) > 0
    return mask if direction.returns_sequences else mask[-1:]
