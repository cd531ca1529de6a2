"""A tiny training run, and what NumPy says that it should give."""

import functools

import numpy as np
import tensorflow as tf

RATE = 0.2
_random = np.random.default_rng(0)
X, Y, *START = (
    _random.normal(0, 0.5, shape).astype("f") for shape in ((16, 6), (16, 4), (6, 8), (8, 4))
)


@functools.cache
def expected(steps):
    """The weights after `steps` steps, and the loss that the last of them saw."""
    if steps == 0:
        return [each.astype("d") for each in START], None
    (first, second), _ = expected(steps - 1)
    hidden = np.tanh(X @ first)
    error = hidden @ second - Y
    slope = 2 * error / error.size
    gradients = X.T @ (slope @ second.T * (1 - hidden**2)), hidden.T @ slope
    return [first - RATE * gradients[0], second - RATE * gradients[1]], np.mean(error**2)


def loss_and_gradients(weights, x, y):
    """This batch's share of those of all of X."""
    with tf.GradientTape() as tape:
        error = tf.tanh(x @ weights[0]) @ weights[1] - y
        loss = tf.reduce_sum(tf.square(error)) / Y.size
    return loss, tape.gradient(loss, weights)


class Run:
    """Checks every value that it reads back."""

    def __init__(self, device):
        self.device = device
        self.steps = 0
        with tf.device(device):
            self.weights = [tf.Variable(each) for each in START]
        self.update = tf.function(self._update, autograph=False)

    def _update(self, x, y):
        loss, gradients = loss_and_gradients(self.weights, x, y)
        for index, weight in enumerate(self.weights):
            weight.assign_sub(RATE * gradients[index])
        return loss

    def step(self, x=X, y=Y):
        with tf.device(self.device):
            loss = self.update(x, y).numpy()
        self.steps += 1
        np.testing.assert_allclose(loss, expected(self.steps)[1], rtol=1e-4)

    def check_weights(self):
        for index, want in enumerate(expected(self.steps)[0]):
            with tf.device(self.device):
                np.testing.assert_allclose(self.weights[index].numpy(), want, atol=1e-4)

    def checkpoints(self, folder):
        return tf.train.CheckpointManager(tf.train.Checkpoint(weights=self.weights), folder, 1)

    def resume(self, folder):
        manager = self.checkpoints(folder)
        if manager.latest_checkpoint:
            manager.checkpoint.restore(manager.latest_checkpoint).assert_existing_objects_matched()
            self.steps = int(manager.latest_checkpoint.rpartition("-")[2])
        self.check_weights()


def train(device, steps=3):
    run = Run(device)
    for _ in range(steps):
        run.step()
    run.check_weights()
