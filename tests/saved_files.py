"""Saves a trained model in every format, and checks what loads from each."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

IMAGES = np.random.default_rng(0).standard_normal((6, 8, 8, 2), "float32")
TARGETS = np.random.default_rng(1).standard_normal((6, 3), "float32")


def build():
    model = keras.Sequential(
        [
            keras.Input(IMAGES.shape[1:]),
            keras.layers.Conv2D(4, 3, activation="relu"),
            keras.layers.BatchNormalization(),
            keras.layers.Flatten(),
            keras.layers.Dense(3),
        ]
    )
    model.compile(keras.optimizers.SGD(0.01, momentum=0.9), "mse")
    model.optimizer.build(model.trainable_variables)
    return model


def save(folder):
    folder, model = Path(folder), build()
    folder.mkdir()
    model.train_on_batch(IMAGES, TARGETS)
    model.save(folder / "model.keras")
    model.export(str(folder / "saved_model"), verbose=False)
    tf.train.Checkpoint(model=model, optimizer=model.optimizer).write(str(folder / "checkpoint"))
    np.save(folder / "outputs.npy", model(IMAGES))
    model.train_on_batch(IMAGES, TARGETS)
    np.save(folder / "outputs_after_a_step.npy", model(IMAGES))


def from_checkpoint(folder):
    model = build()
    checkpoint = tf.train.Checkpoint(model=model, optimizer=model.optimizer)
    checkpoint.read(str(folder / "checkpoint")).assert_existing_objects_matched()
    return model


LOADERS = {
    "checkpoint": from_checkpoint,
    "keras": lambda folder: keras.saving.load_model(folder / "model.keras"),
    "saved_model": lambda folder: tf.saved_model.load(str(folder / "saved_model")),
}


def check(folder, kind):
    def assert_gives(outputs, name):
        np.testing.assert_allclose(outputs, np.load(Path(folder, name)), atol=1e-4, err_msg=kind)

    model = LOADERS[kind](Path(folder))
    if kind == "saved_model":
        assert_gives(model.serve(IMAGES), "outputs.npy")
        return
    assert_gives(model(IMAGES), "outputs.npy")
    # The next step is the same only if the optimizer's state came along.
    model.train_on_batch(IMAGES, TARGETS)
    assert_gives(model(IMAGES), "outputs_after_a_step.npy")
