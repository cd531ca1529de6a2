"""Keras 2 and tf-keras: `mixed_float16` judges a GPU by its CUDA compute capability.

Ours has none, so the check could only tell the user to buy another. Mark it as done.
"""

from types import ModuleType

from ..internals import keras_module, replace


def apply(keras: ModuleType) -> None:
    check = keras_module(keras, "mixed_precision.device_compatibility_check")
    replace(check, "_logged_compatibility_check", True)
