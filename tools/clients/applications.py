"""One training step of each keras.applications family, on the GPU and on the CPU."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tools.clients.placement import Placement
from tools.clients.runner import run_each

# The smallest member of each family, and the side of its images.
FAMILIES = {
    "ConvNeXtTiny": 32,
    "DenseNet121": 64,
    "EfficientNetB0": 64,
    "EfficientNetV2B0": 64,
    "InceptionResNetV2": 107,
    "InceptionV3": 107,
    "MobileNet": 64,
    "MobileNetV2": 64,
    "MobileNetV3Small": 64,
    "NASNetMobile": 64,
    "ResNet50": 64,
    "ResNet50V2": 64,
    "VGG16": 32,
    "VGG19": 32,
    "Xception": 71,
}
BATCH, CLASSES = 4, 10
LOSS_TOLERANCE = 1e-3
UPDATE_TOLERANCE = 0.1
"""Rounding flips the odd ReLU, and untrained batch norms magnify that on the way back."""


def training_step(model: Any, images: Any, labels: Any) -> tuple[float, Any]:
    """The loss, and the change in all the trainable weights."""

    def weights() -> Any:
        return np.concatenate([weight.numpy().ravel() for weight in model.trainable_weights])

    model.compile(keras.optimizers.SGD(1.0), "sparse_categorical_crossentropy")
    before = weights()
    loss = model.train_on_batch(images, labels)
    return float(loss), weights() - before


def check(name: str) -> str:
    shape = (FAMILIES[name], FAMILIES[name], 3)
    images = np.random.default_rng(0).uniform(0, 255, (BATCH, *shape)).astype("float32")
    labels = np.arange(BATCH)

    def build() -> Any:
        keras.utils.clear_session()
        keras.utils.set_random_seed(0)
        return getattr(keras.applications, name)(weights=None, input_shape=shape, classes=CLASSES)

    with tf.device("/CPU:0"):
        reference = build()
        initial = reference.get_weights()
        want_loss, want_update = training_step(reference, images, labels)
    model = build()
    model.set_weights(initial)
    placement = Placement()
    with placement.of_functions():
        loss, update = training_step(model, images, labels)
    placement.check()

    loss_error = abs(loss / want_loss - 1)
    update_error = np.linalg.norm(update - want_update) / np.linalg.norm(want_update)
    errors = f"loss off by {loss_error:.0e}, update by {update_error:.0e}"
    if not (loss_error <= LOSS_TOLERANCE and update_error <= UPDATE_TOLERANCE):
        raise RuntimeError(errors)
    return f"{errors}; fallbacks: {', '.join(placement.fallbacks()) or 'none'}"


if __name__ == "__main__":
    run_each(FAMILIES, check, __doc__)
