"""Trains a tensorflow-recommenders retrieval model with string ids, on the GPU and on the CPU."""

import os
import re
from typing import Any

os.environ["TF_USE_LEGACY_KERAS"] = "1"

import numpy as np
import tensorflow as tf
import tensorflow_recommenders as tfrs
import tf_keras as keras

from tools.clients.placement import Placement
from tools.clients.runner import run_each

USERS = [f"user {index}" for index in range(50)]
FILMS = [f"film {index}" for index in range(120)]
OPTIMIZERS = {
    "adagrad": keras.optimizers.Adagrad,
    "legacy-adagrad": keras.optimizers.legacy.Adagrad,
}
COSTLY = re.compile("MatMul|Softmax|ResourceGather|ResourceScatter|SparseApply|SegmentSum")


def tower(vocabulary: list[str]) -> Any:
    start = np.random.default_rng(len(vocabulary)).normal(0, 0.05, (len(vocabulary) + 1, 16))
    embedding = keras.layers.Embedding(*start.shape, keras.initializers.Constant(start))
    return keras.Sequential([keras.layers.StringLookup(vocabulary=vocabulary), embedding])


class Retrieval(tfrs.Model):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.users, self.films = tower(USERS), tower(FILMS)
        candidates = tf.data.Dataset.from_tensor_slices(FILMS).batch(64).map(self.films)
        self.task = tfrs.tasks.Retrieval(metrics=tfrs.metrics.FactorizedTopK(candidates, ks=[10]))

    def compute_loss(self, pairs: Any, training: bool = False) -> Any:
        users, films = self.users(pairs["user"]), self.films(pairs["film"])
        return self.task(users, films, compute_metrics=not training)


def train(optimizer: str) -> tuple[list[float], list[Any], float]:
    """The losses, the embeddings and the top-10 accuracy."""
    rng = np.random.default_rng(0)
    users = rng.integers(0, len(USERS), 512)
    films = (2 * users + rng.integers(0, 4, 512)) % len(FILMS)
    pairs = {"user": np.take(USERS, users), "film": np.take(FILMS, films)}
    batches = tf.data.Dataset.from_tensor_slices(pairs).batch(64)
    model = Retrieval()
    model.compile(optimizer=OPTIMIZERS[optimizer](0.1))
    losses = model.fit(batches, epochs=3, verbose=0).history["loss"]
    metrics = model.evaluate(batches, verbose=0, return_dict=True)
    accuracy = metrics["factorized_top_k/top_10_categorical_accuracy"]
    return losses, [weight.numpy() for weight in model.trainable_weights], accuracy


def check(optimizer: str) -> str:
    with tf.device("/CPU:0"):
        want_losses, want_embeddings, want_accuracy = train(optimizer)
    placement = Placement(COSTLY)
    with placement.of_functions():
        losses, embeddings, accuracy = train(optimizer)
    np.testing.assert_allclose(losses, want_losses, rtol=1e-4)
    for got, want in zip(embeddings, want_embeddings, strict=True):
        np.testing.assert_allclose(got, want, atol=1e-4)
    np.testing.assert_allclose(accuracy, want_accuracy, atol=0.01)
    placement.check()
    return f"loss {losses[0]:.1f} to {losses[-1]:.1f}, top-10 accuracy {accuracy:.2f}"


if __name__ == "__main__":
    run_each(OPTIMIZERS, check, __doc__)
