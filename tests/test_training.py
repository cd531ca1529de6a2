"""Keras programs train on the GPU as they do on the CPU."""

import re
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from tests.counting import counting
from tests.overrides import no_fallback

DEMO = Path(__file__).parents[1] / "examples" / "digits.py"


def dense():
    return [
        layers.Flatten(),
        layers.Dense(33, activation="relu"),
        layers.Dropout(0.3),
        layers.LayerNormalization(),
        layers.Dense(17, activation="gelu"),
    ]


def convolutional():
    return [
        layers.Conv2D(7, 3, padding="same", use_bias=False),
        layers.BatchNormalization(),
        layers.ReLU(6),
        layers.MaxPooling2D(),
        layers.SeparableConv2D(9, 3, strides=2, padding="same", activation="swish"),
        layers.Conv2DTranspose(5, 2, strides=2),
        layers.AveragePooling2D(2),
        layers.GlobalAveragePooling2D(),
    ]


def train(device, body, optimizer):
    rng = np.random.default_rng(0)
    images, labels = rng.standard_normal((48, 11, 9, 3), "float32"), rng.integers(0, 4, 48)
    with tf.device(device):
        keras.utils.set_random_seed(0)
        head = layers.Dense(4, activation="softmax")
        model = keras.Sequential([keras.Input(images.shape[1:]), *body(), head])
        model.compile(optimizer(), "sparse_categorical_crossentropy", metrics=["accuracy"])
        with counting() as work, no_fallback():
            history = model.fit(images, labels, batch_size=20, epochs=3, shuffle=False, verbose=0)
        return history.history["loss"], model.predict(images, verbose=0), work


@pytest.mark.parametrize(
    ("body", "optimizer"),
    [
        (dense, lambda: keras.optimizers.AdamW(0.01, global_clipnorm=1.0)),
        (convolutional, lambda: keras.optimizers.SGD(0.1, momentum=0.9)),
    ],
    ids=["dense", "convolutional"],
)
def test_training_matches_the_cpu(gpu, body, optimizer):
    want_losses, want_predictions, on_cpu = train("/CPU:0", body, optimizer)
    losses, predictions, work = train(gpu, body, optimizer)
    assert on_cpu.dispatches == 0 < work.dispatches
    assert losses[-1] < losses[0]
    np.testing.assert_allclose(losses, want_losses, rtol=1e-5)
    np.testing.assert_allclose(predictions, want_predictions, atol=1e-4)


def test_a_masked_recurrent_layer_never_waits_for_the_device(gpu):
    """Its loop keeps lists of booleans, and its gradient adds lists up."""
    steps = np.random.default_rng(0).standard_normal((3, 9, 2), "float32")
    mask = np.arange(9) < [[9], [4], [6]]

    def gradients(device):
        with tf.device(device):
            keras.utils.set_random_seed(0)
            layer = layers.GRU(4, return_sequences=True)
            layer.build(steps.shape)

            @tf.function
            def differentiate(x, mask):
                with tf.GradientTape() as tape:
                    tape.watch(x)
                    loss = tf.reduce_sum(layer(x, mask=mask) ** 2)
                return tape.gradient(loss, [x, *layer.trainable_weights])

            arguments = tf.identity(steps), tf.identity(mask)
            with counting() as work, no_fallback():
                return differentiate(*arguments), work

    results, work = gradients(gpu)
    assert work.readbacks == 0 < work.dispatches
    for got, want in zip(results, gradients("/CPU:0")[0], strict=True):
        np.testing.assert_allclose(got, want, atol=1e-5)


@pytest.mark.parametrize(
    "policy", ["mixed_float16", pytest.param("mixed_bfloat16", marks=pytest.mark.thorough)]
)
def test_mixed_precision_stays_on_the_gpu_and_near_float32(gpu, policy):
    def optimizer():
        return keras.optimizers.SGD(0.1, momentum=0.9)

    want_losses, _, _ = train(gpu, convolutional, optimizer)
    keras.mixed_precision.set_global_policy(policy)
    try:
        losses, _, work = train(gpu, convolutional, optimizer)
    finally:
        keras.mixed_precision.set_global_policy("float32")
    assert work.dispatches > 0
    np.testing.assert_allclose(losses, want_losses, rtol=2e-2)


@pytest.mark.thorough
@pytest.mark.parametrize("policy", ["float32", "mixed_float16", "mixed_bfloat16"])
def test_demo(run_python, policy):
    assert "directml" not in DEMO.read_text()
    output = run_python(
        """
        import runpy, sys, tensorflow_directml
        del sys.argv[0]
        runpy.run_path(sys.argv[0], run_name="__main__")
        stats = tensorflow_directml.stats()
        assert stats.dispatches > 1000, stats
        """,
        DEMO,
        f"--policy={policy}",
        TF_DIRECTML_MATRIX_UNITS="1",
        TF_DIRECTML_FALLBACK="error",
    ).stdout
    assert "training on GPU:0, " in output
    assert float(re.search(r"test accuracy: (.*)", output)[1]) >= 0.95
