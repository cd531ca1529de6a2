"""Each layer that a shim touches, over its options and ways of being called, against the CPU."""

import importlib
import itertools
import pickle
import random

import numpy as np
import pytest
import tensorflow as tf

from tests.sweeps import sweep

pytestmark = pytest.mark.usefixtures("gpu")

PACKAGES = ("keras", "tf_keras")
X = np.random.default_rng(0).normal(size=(4, 5, 4)).astype("float32")
X[1, 3:] = X[2, 1] = 0  # What Masking hides.


def doubling(call):
    def doubled(*arguments, **options):
        output, states = call(*arguments, **options)
        return output * 2, states

    return doubled


def patched_cell(layers, kind, x):
    layer = kind(3)
    layer.cell.call = doubling(layer.cell.call)
    return layer(x)


def subclassed(layers, kind, x):
    class Reversed(kind):
        def call(self, inputs, mask=None, training=None):
            return super().call(inputs[:, ::-1], mask=mask, training=training)

    return Reversed(3)(x)


def given_states(layers, kind, x):
    states = [layers.Dense(3)(x[:, step]) for step in range(1 + (kind is layers.LSTM))]
    return kind(3)(x, initial_state=states)


def with_options(**options):
    return lambda layers, kind, x: kind(3, **options)(x)


RECURRENT = {
    "plain": with_options(return_sequences=True),
    "stateful": with_options(stateful=True),
    "dropout": with_options(dropout=0.4),
    "recurrent dropout": with_options(recurrent_dropout=0.4),
    "no bias": with_options(use_bias=False, go_backwards=True),
    "relu": with_options(activation="relu"),
    "unrolled": with_options(unroll=True),
    "mixed": with_options(dtype="mixed_float16"),
    "mask": lambda layers, kind, x: kind(3, return_sequences=True)(layers.Masking()(x)),
    "both ways": lambda layers, kind, x: layers.Bidirectional(kind(3))(layers.Masking()(x)),
    "stateful both ways": lambda layers, kind, x: layers.Bidirectional(kind(3, stateful=True))(x),
    "given states": given_states,
    "subclass": subclassed,
    "patch": patched_cell,
}
CONVOLUTIONS = {
    "plain": with_options(kernel_size=2),
    "groups": lambda layers, kind, x: kind(4, 2, groups=2, padding="causal")(x),
    "dilated": with_options(kernel_size=2, dilation_rate=2, activation="relu"),
    "mixed": with_options(kernel_size=2, dtype="mixed_float16"),
}
OPTIONS = {"LSTM": RECURRENT, "GRU": RECURRENT, "Conv1D": CONVOLUTIONS}


def build(package, kind, option):
    keras = importlib.import_module(package)
    keras.backend.clear_session()
    keras.utils.set_random_seed(0)
    policy = "mixed_float16" if option == "mixed" else "float32"
    keras.mixed_precision.set_global_policy(policy)
    try:
        x = keras.Input(X.shape[1:], batch_size=len(X) if "stateful" in option else None)
        hidden = OPTIONS[kind][option](keras.layers, getattr(keras.layers, kind), x)
    finally:
        keras.mixed_precision.set_global_policy("float32")
    return keras.Model(x, keras.layers.Dense(1)(keras.layers.Flatten()(hidden)))


def with_gradients(model):
    with tf.GradientTape() as tape:
        y = model(tf.constant(X), training=True)
    return y, tape.gradient(y, model.trainable_weights)


def fit(model, _):
    model.compile("sgd", "mse")
    history = model.fit(X, np.ones(4), batch_size=4, epochs=2, shuffle=False, verbose=0).history
    return history["loss"], model.get_weights()


def export(model, folder):
    module = tf.Module()
    module.weights = [getattr(each, "_value", each) for each in model.variables]
    module.model = model
    module.serve = tf.function(model, input_signature=[tf.TensorSpec(X.shape)])
    tf.saved_model.save(module, str(folder))


def saved_and_loaded(model, folder):
    model.predict(X, verbose=0)
    export(model, folder)
    loaded = tf.saved_model.load(str(folder))
    return loaded.serve(X)


WAYS = {
    "eager": lambda model, _: with_gradients(model),
    "function": lambda model, _: tf.function(with_gradients)(model),
    "fit": fit,
    "predict": lambda model, _: [model.predict(X, verbose=0) for _ in range(2)],
    "saved": saved_and_loaded,
}
CASES = [
    (package, kind, option, way)
    for package, kind, way in itertools.product(PACKAGES, OPTIONS, WAYS)
    for option in OPTIONS[kind]
]
ONCE_WRONG = [
    ("keras", "LSTM", "stateful", "fit"),
    ("keras", "GRU", "patch", "predict"),
    ("tf_keras", "LSTM", "dropout", "fit"),
]


@pytest.mark.parametrize(
    ("package", "kind", "option", "way"),
    sweep(CASES, sample=ONCE_WRONG + random.Random(0).sample(CASES, 5)),
)
def test_a_layer_gives_the_cpus_values(package, kind, option, way, tmp_path, monkeypatch):
    if package == "tf_keras" and "dropout" in option:
        # Turns of its loop that run at once draw their masks in any order, on the CPU too.
        v1 = importlib.import_module("tf_keras.src.backend").tf.compat.v1
        loop = v1.while_loop
        monkeypatch.setattr(
            v1, "while_loop", lambda **given: loop(**given | {"parallel_iterations": 1})
        )

    def observed(device):
        with tf.device(device):
            return tf.nest.flatten(WAYS[way](build(package, kind, option), tmp_path / str(device)))

    for got, want in zip(observed(None), observed("CPU"), strict=True):
        np.testing.assert_allclose(got, want, atol=2e-2 if option == "mixed" else 2e-5)


def saved_ops(folder):
    """The ops of each function that a trained model is saved with, and whether it asks for XLA."""
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    found = []
    for package, (kind, option) in itertools.product(
        PACKAGES, [("LSTM", "plain"), ("Conv1D", "groups")]
    ):
        model, path = build(package, kind, option), folder / f"{package}-{kind}"
        fit(model, None)
        export(model, path)
        [graph] = SavedModel.FromString((path / "saved_model.pb").read_bytes()).meta_graphs
        found += [
            (
                sorted((node.op, node.device) for node in function.node_def),
                function.attr["_XlaMustCompile"].b,
                function.attr["api_implements"].s[:4],
            )
            for function in graph.graph_def.library.function
        ]
    return sorted(found)


def test_what_is_saved_is_what_the_cpu_saves(run_python, tmp_path):
    code = """
    import pathlib, pickle, sys
    from tests.python.test_layers import saved_ops
    folder = pathlib.Path(sys.argv[1])
    (folder / "ops").write_bytes(pickle.dumps(saved_ops(folder)))
    """
    run_python(code, tmp_path / "cpu", DML_VISIBLE_DEVICES="-1", TF_ENABLE_ONEDNN_OPTS="0")
    assert saved_ops(tmp_path / "gpu") == pickle.loads((tmp_path / "cpu/ops").read_bytes())
