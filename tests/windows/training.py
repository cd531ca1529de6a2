"""Two small Keras models, trained on the GPU and on the CPU."""

import keras
import numpy as np
import tensorflow as tf
import tensorflow_directml
from keras import layers


def dense():
    return [layers.Flatten(), layers.Dense(32, "relu"), layers.Dense(5, "softmax")]


def convolutional():
    return [
        layers.Conv2D(8, 3, padding="same", activation="relu"),
        layers.MaxPooling2D(),
        layers.Conv2D(12, 3, strides=2, activation="relu"),
        *dense(),
    ]


MODELS = (dense, convolutional)


def losses(model_layers, device):
    random = np.random.default_rng(0)
    images = random.standard_normal((48, 12, 12, 3)).astype("float32")
    labels = random.integers(5, size=48)
    with tf.device(device):
        model = keras.Sequential([keras.Input(images.shape[1:]), *model_layers()])
        model.set_weights([random.normal(0, 0.1, w.shape).astype("float32") for w in model.weights])
        model.compile(keras.optimizers.Adam(0.003), "sparse_categorical_crossentropy")
        fallbacks = tensorflow_directml.stats().fallbacks
        history = model.fit(images, labels, batch_size=16, epochs=4, shuffle=False, verbose=0)
    np.testing.assert_equal(tensorflow_directml.stats().fallbacks, fallbacks)
    return history.history["loss"]


def assert_trains_like_the_cpu(model_layers):
    before = tensorflow_directml.stats()
    on_gpu = losses(model_layers, "/GPU:0")
    after = tensorflow_directml.stats()
    assert after.dispatches > before.dispatches + 200
    assert on_gpu[-1] < 0.95 * on_gpu[0]
    np.testing.assert_allclose(on_gpu, losses(model_layers, "/CPU:0"), rtol=1e-4)
