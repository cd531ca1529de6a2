"""What the CudnnRNN ops should give: Keras's generic layers, on the CPU, with the same weights."""

import keras
import numpy as np
import tensorflow as tf

GATES = {"rnn_relu": 1, "rnn_tanh": 1, "lstm": 4, "gru": 3}


def canonical_shapes(mode, layers, directions, units, features):
    """Of each matrix, and then of each bias."""
    matrices = []
    for layer in range(layers):
        for _ in range(directions):
            width = directions * units if layer else features
            matrices += [(units, width)] * GATES[mode] + [(units, units)] * GATES[mode]
    return matrices + [(units,)] * len(matrices)


def to_canonical(params, shapes):
    parts = tf.split(params, [int(np.prod(shape)) for shape in shapes])
    return [tf.reshape(part, shape) for part, shape in zip(parts, shapes, strict=True)]


def _step_function(mode, matrices, biases):
    gates, (units, features) = GATES[mode], matrices[0].shape
    order = [1, 0, 2] if mode == "gru" else range(gates)  # Keras's GRU has its update gate first.
    kernel, recurrent = (
        tf.concat([tf.transpose(matrices[half + i]) for i in order], 1) for half in (0, gates)
    )
    bias = tf.stack([tf.concat([biases[half + i] for i in order], 0) for half in (0, gates)])
    if gates == 1:
        cell = keras.layers.SimpleRNNCell(units, mode.removeprefix("rnn_"))
    else:
        cell = (keras.layers.LSTMCell if mode == "lstm" else keras.layers.GRUCell)(units)
    cell.build((None, features))
    weights = [kernel, recurrent, bias if mode == "gru" else bias[0] + bias[1]]
    return lambda x, state: cell.stateless_call(weights, cell.non_trainable_variables, x, state)[0]


def network(
    input, input_h, input_c, params, *, rnn_mode, direction, time_major=True, sequence_lengths=None
):
    """The output, h and c."""

    def major(x):
        return x if time_major else tf.transpose(x, [1, 0, 2])

    x, directions = major(input), 2 if direction == "bidirectional" else 1
    firsts = [major(input_h), major(input_c)] if rnn_mode == "lstm" else [major(input_h)]
    (steps, batch, features), (count, _, units) = x.shape, firsts[0].shape
    parts = to_canonical(
        params, canonical_shapes(rnn_mode, count // directions, directions, units, features)
    )
    matrices, biases, each = parts[: len(parts) // 2], parts[len(parts) // 2 :], 2 * GATES[rnn_mode]
    lengths = np.full(batch, steps) if sequence_lengths is None else np.array(sequence_lengths)
    lasts, outputs = [], []
    for index in range(count):
        own = slice(index * each, (index + 1) * each)
        step = _step_function(rnn_mode, matrices[own], biases[own])
        state, sequence = [first[index] for first in firsts], [None] * steps
        for time in range(steps)[:: -1 if index % directions else 1]:
            output, new = step(x[time], state)
            active = (time < lengths)[:, None]
            state = [tf.where(active, a, b) for a, b in zip(new, state, strict=True)]
            sequence[time] = tf.where(active, output, 0.0)
        lasts.append(state)
        outputs.append(tf.stack(sequence))
        if len(outputs) == directions:
            x, outputs = tf.concat(outputs, 2), []
    h, *c = (major(tf.stack(each)) for each in zip(*lasts, strict=True))
    return major(x), h, c[0] if c else tf.zeros([])
