"""A small convolutional network, trained on the GPU and on the CPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .gpu import CPU, Failure, on_the_gpu

_LOSS_TOLERANCE = 5e-3


def network(tf: Any, batch: int, side: int, width: int) -> Callable[[], float]:
    """A training step of a small convolutional network, the same at every call of this."""
    import numpy as np

    layers, random = tf.keras.layers, np.random.default_rng(0)
    model = tf.keras.Sequential(
        [
            tf.keras.Input((side, side, 3)),
            layers.Conv2D(width, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(2 * width, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(10),
        ]
    )
    model.set_weights([random.normal(0, 0.05, weight.shape) for weight in model.get_weights()])
    loss = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(tf.keras.optimizers.Adam(), loss)
    images = tf.identity(random.normal(size=(batch, side, side, 3)).astype("float32"))
    labels = tf.identity(random.integers(10, size=batch))
    step = tf.function(lambda: model.train_step((images, labels))["loss"], autograph=False)
    return lambda: float(step())


def train(tf: Any) -> dict[str, Any]:
    def losses() -> list[float]:
        step = network(tf, batch=32, side=12, width=8)
        return [step() for _ in range(20)]

    with tf.device(CPU):
        expected = losses()
    with on_the_gpu(tf):
        actual = losses()
    for number, (ours, theirs) in enumerate(zip(actual, expected), 1):
        if not abs(ours - theirs) <= _LOSS_TOLERANCE * theirs:
            raise Failure(f"the loss at step {number} is {ours:.4f}, and the CPU's {theirs:.4f}")
    if not actual[-1] < actual[0]:
        raise Failure("the loss did not fall")
    return {"detail": f"the loss fell from {actual[0]:.3f} to {actual[-1]:.3f}, as on the CPU"}
