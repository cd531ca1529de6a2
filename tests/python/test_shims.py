"""The shims, on the real TensorFlow and Keras."""

import importlib
import operator
import os
import sys

import pytest
from tensorflow_directml import _native
from tensorflow_directml.compat import shims
from tensorflow_directml.compat.xla.library import NOTICE

# What fails on a GPU that is not CUDA's, unless the shims are in place. `keras` is imported above.
PROGRAM = """
    import numpy as np
    import tensorflow as tf
    import tensorflow_directml as dml

    (gpu, *_) = tf.config.list_physical_devices("GPU")
    names = [adapter.name for adapter in dml.adapters() if adapter.device == 0]
    assert [tf.config.experimental.get_device_details(gpu)["device_name"]] == names
    tf.config.set_visible_devices(gpu, "GPU")  # This fails once the runtime has started.
    keras.mixed_precision.Policy("mixed_float16")

    layers = keras.layers
    model = keras.Sequential([keras.Input((4, 2)), *eval(LAYERS), layers.Dense(1)])
    model.compile("adam", "mse")
    assert not model.jit_compile
    inputs = np.ones((2, 4, 2), "float32")
    losses = model.fit(inputs, np.full(2, 5.0), epochs=2, verbose=0).history["loss"]
    assert losses[1] < losses[0] and dml.stats().dispatches
    assert not any("Cudnn" in op for op in dml.stats().fallbacks)
"""


def messages(done):
    prefix = "tensorflow-directml: "
    lines = [line for line in done.stderr.splitlines() if line.startswith(prefix)]
    return [line.removeprefix(prefix) for line in lines]


def test_keras_imported_first(run_python):
    start = """
    import keras
    LAYERS = "layers.Conv1D(4, 2, groups=2), layers.LSTM(2)"
    """
    done = run_python(start + PROGRAM, TF_DIRECTML_FALLBACK="allow")
    assert messages(done) == []


def test_tensorflow_imported_first_and_the_library_found_twice(run_python, tmp_path):
    second_path = tmp_path / "site-packages/tensorflow-plugins"
    if sys.platform != "win32":  # Where links need privileges.
        second_path.parent.mkdir()
        os.symlink(_native.library_path().parent, second_path)
    start = """
    import sys
    sys.path.append(sys.argv[1])
    import tensorflow
    import keras
    assert keras.KerasTensor
    LAYERS = "layers.GRU(2),"
    """
    end = """
    assert len(tf.config.list_physical_devices("GPU")) == len(dml.memory_info())
    model.compile("sgd", "mse", jit_compile=True)
    model.fit(inputs, np.ones(2), verbose=0)
    model.predict(inputs, verbose=0)
    """
    done = run_python(start + PROGRAM + end, second_path.parent, TF_DIRECTML_FALLBACK="allow")
    assert messages(done) == [NOTICE]


def test_further_copies_of_the_library_are_named_as_such(run_python, tmp_path):
    code = """
    import shutil, sys, tensorflow as tf
    from tensorflow.python.framework import load_library
    for name in ("second", "third"):
        path = shutil.copy(sys.argv[1], f"{sys.argv[2]}/{name}{sys.argv[1][-4:]}")
        load_library.load_pluggable_device_library(path)
    assert "GPU" in (tf.ones(2) * 2).device
    """
    said = messages(run_python(code, _native.library_path(), tmp_path))
    assert len(said) == 2 and all("a second copy" in line for line in said), said


def test_tf_keras(run_python):
    start = """
    import tf_keras as keras
    LAYERS = "layers.Conv1D(4, 2, groups=2), layers.GRU(2, return_sequences=True), layers.LSTM(2)"
    """
    done = run_python(start + PROGRAM, TF_USE_LEGACY_KERAS="1", TF_DIRECTML_FALLBACK="allow")
    assert messages(done) == []
    assert "cuDNN" not in done.stderr
    assert "compute capability" not in done.stderr


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    ("package", "root", "rows"),
    [
        ("tensorflow", "tensorflow.python", shims.TENSORFLOW),
        ("keras", "keras.src", shims.KERAS_3),
        ("tf_keras", "tf_keras.src", shims.KERAS_2),
    ],
)
def test_every_patched_name_exists(package, root, rows):
    version = importlib.import_module(package).__version__
    for shim in rows:
        assert callable(importlib.import_module(f"tensorflow_directml.compat.{shim.module}").apply)
        for name in shim.patches if not shim.versions or version in shim.versions else ():
            module, attribute = name.split(":")
            operator.attrgetter(attribute)(importlib.import_module(f"{root}.{module}"))


def test_the_graph_option_for_mixed_precision_says_once_that_it_does_nothing(run_python):
    code = """
        import tensorflow as tf
        config = tf.compat.v1.ConfigProto()
        rewrites = config.graph_options.rewrite_options
        rewrites.auto_mixed_precision = rewrites.ON
        tf.compat.v1.Session(config=config).close()
        tf.config.optimizer.set_experimental_options({"auto_mixed_precision": True})
        assert tf.function(lambda x: x @ x)(tf.ones([2, 2]))[0, 0] == 2
        """
    assert run_python(code).stderr.count("set_global_policy") == 1
