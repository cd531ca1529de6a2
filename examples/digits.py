"""Trains a small convolutional network on scikit-learn's handwritten digits.

This is a plain Keras program: nothing in it knows about the plugin.
"""

import argparse

import keras
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

parser = argparse.ArgumentParser(description=__doc__)
policies = ["float32", "mixed_float16", "mixed_bfloat16"]
parser.add_argument("--policy", choices=policies, default="float32", help="Keras's dtype policy")
keras.mixed_precision.set_global_policy(parser.parse_args().policy)
keras.utils.set_random_seed(0)

if gpus := tf.config.list_physical_devices("GPU"):
    details = tf.config.experimental.get_device_details(gpus[0])
    print("training on GPU:0,", details.get("device_name", gpus[0].name))
else:
    print("training on the CPU: TensorFlow sees no GPU")

digits = load_digits()
images = (digits.images[..., None] / 16).astype("float32")
train_images, test_images, train_labels, test_labels = train_test_split(
    images, digits.target, test_size=0.2, random_state=0, stratify=digits.target
)

model = keras.Sequential(
    [
        keras.Input((8, 8, 1)),
        keras.layers.Conv2D(16, 3, padding="same", activation="relu"),
        keras.layers.Conv2D(32, 3, padding="same", activation="relu"),
        keras.layers.MaxPooling2D(),
        keras.layers.Flatten(),
        keras.layers.Dropout(0.25),
        keras.layers.Dense(64, activation="relu"),
        keras.layers.Dense(10, activation="softmax", dtype="float32"),
    ]
)
model.compile(
    optimizer=keras.optimizers.Adam(3e-3),
    loss="sparse_categorical_crossentropy",
    metrics=["accuracy"],
)
model.fit(train_images, train_labels, batch_size=64, epochs=10)

_, accuracy = model.evaluate(test_images, test_labels, verbose=0)
print(f"test accuracy: {accuracy:.2f}")
