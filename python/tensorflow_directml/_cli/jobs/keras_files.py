"""Traces a training step of a .keras or .h5 model, from its configuration alone.

Loading a model can run code: a Lambda's bytecode, any function that the file names, a pickle. So
Keras sees only the configuration, once each layer that is not plainly its own has been replaced.
"""

from __future__ import annotations

import json
import sys
import zipfile
import zlib
from pathlib import Path
from typing import Any

from ...compat.internals import keras_module
from ..outcome import CommandError, summarise

_STAND_IN = "SkippedLayer"
_MOST_CONFIGURATION_BYTES = 256 << 20
_MODELS = ("Sequential", "Functional", "Model")
_PLAIN_DATA = (
    *("__tuple__", "__keras_tensor__", "__tensor__", "__numpy__", "__slice__", "__ellipsis__"),
    *("__bytes__", "TensorShape", "DTypePolicy", "FloatDTypePolicy", "Policy"),
)
# Keras's own layers that run what the file tells them to.
_RUN_CODE = ("Lambda", "Torch", "Jax", "Flax", "TFSM", "TFOp", "TensorFlowOp")
_NAMESPACES = ("layers", "initializers", "regularizers", "constraints")
# What describes a quantised layer. Older versions of Keras lack them.
_QUANTISATION = ("dtype_policies", "quantizers")


def trace(tf: Any, kind: str, path: Path) -> tuple[Any, list[str]]:
    """The graph, and the layers that were left out of it."""
    config = _read_configuration(kind, path)
    if config.get("class_name") not in _MODELS:
        raise CommandError(
            f"it is a {config.get('class_name')}, a class whose code is not Keras's. "
            "Export it as a SavedModel, and check that"
        )
    tf.keras.Model  # noqa: B018  Keras loads on first use.
    keras = sys.modules.get("tf_keras") or sys.modules["keras"]
    skipped: list[str] = []
    if not _Sanitiser(keras, skipped).is_safe(config):
        raise CommandError("its configuration names code that is not Keras's, outside any layer")
    try:
        return _training_graph(tf, _rebuild(tf, keras, kind, config)), skipped
    except Exception as error:
        if skipped:
            raise CommandError(
                f"it does not fit together without {', '.join(skipped)}, whose code is not "
                "Keras's. Export it as a SavedModel, and check that"
            ) from None
        raise CommandError(f"this Keras cannot rebuild it ({summarise(error)})") from None


def _read_configuration(kind: str, path: Path) -> dict[str, Any]:
    try:
        config = json.loads(_read_h5(path) if kind == "h5" else _read_archive(path))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise CommandError(f"the file is damaged or cut short ({error})") from None
    if not isinstance(config, dict) or "class_name" not in config:
        raise CommandError("its configuration is not that of a Keras model")
    return {key: value for key, value in config.items() if key != "compile_config"}


def _read_archive(path: Path) -> bytes:
    if path.name == "config.json":
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        if "config.json" not in archive.namelist():
            raise CommandError("it is a zip file without config.json, so not a Keras model")
        if archive.getinfo("config.json").file_size > _MOST_CONFIGURATION_BYTES:
            raise CommandError("its config.json is too large to be a model's")
        return archive.read("config.json")


def _read_h5(path: Path) -> Any:
    try:
        import h5py
    except ImportError:
        raise CommandError("reading HDF5 needs h5py. Run: pip install h5py") from None
    # HDF5 cannot open every name that Windows allows, but it can read an open file.
    with path.open("rb") as file, h5py.File(file, "r") as contents:
        if "model_config" not in contents.attrs:
            raise CommandError("it holds no model, at most its weights. Use model.save()")
        return contents.attrs["model_config"]


class _Sanitiser:
    def __init__(self, keras: Any, skipped: list[str]) -> None:
        self._keras = keras
        self._skipped = skipped

    def is_safe(self, value: Any) -> bool:
        """Whether it names nothing but Keras's own classes, once its unsafe layers are replaced."""
        if isinstance(value, list):
            return all(map(self.is_safe, value))
        if not isinstance(value, dict):
            return True
        if "class_name" in value and not self._is_keras_class(value):
            return False
        if isinstance(value.get("vocabulary"), str):  # The path or URL of a file to read.
            return False
        if value.get("class_name") in _MODELS and isinstance(value.get("config"), dict):
            for layer in value["config"].get("layers") or ():
                if isinstance(layer, dict) and not self.is_safe(layer):
                    self._replace(layer)
        return self.is_safe(list(value.values()))

    def _is_keras_class(self, entry: dict[str, Any]) -> bool:
        name, module = str(entry["class_name"]), str(entry.get("module") or "keras")
        if name == _STAND_IN:
            return "module" not in entry
        if module.partition(".")[0] not in ("keras", "tf_keras"):
            return False
        # Keras may look up the registered name in place of the class's.
        if entry.get("registered_name") not in (None, name) or any(s in name for s in _RUN_CODE):
            return False
        if name in _MODELS or name in _PLAIN_DATA:
            return True
        if module.startswith("keras.src.ops."):  # Such as the + between two layers.
            found = getattr(sys.modules.get(module), name, None)
            return isinstance(found, type) and issubclass(found, self._keras.Operation)
        spaces = [getattr(self._keras, space) for space in _NAMESPACES]
        spaces += [getattr(self._keras, space, None) for space in _QUANTISATION]
        return any(isinstance(getattr(space, name, None), type) for space in spaces)

    def _replace(self, layer: dict[str, Any]) -> None:
        name = layer.get("name") or layer.get("config", {}).get("name")
        self._skipped.append(f"{name} ({layer.get('class_name')})")
        links = {key: layer[key] for key in ("name", "inbound_nodes") if key in layer}
        layer.clear()
        layer.update(class_name=_STAND_IN, config={"name": name}, **links)


def _rebuild(tf: Any, keras: Any, kind: str, config: dict[str, Any]) -> Any:
    def first_input(self: Any, *args: Any, **kwargs: Any) -> Any:
        return tf.nest.flatten([args, kwargs])[0]

    stand_in = {_STAND_IN: type(_STAND_IN, (keras.layers.Layer,), {"call": first_input})}
    if kind == "h5" and hasattr(keras, "ops"):  # Keras 3 keeps the older format's reader apart.
        reader = keras_module(keras, "legacy.saving.saving_utils")
        return reader.model_from_config(config, custom_objects=stand_in)
    return keras.models.model_from_json(json.dumps(config), custom_objects=stand_in)


def _training_graph(tf: Any, model: Any) -> Any:
    def step(*inputs: Any) -> Any:
        with tf.GradientTape() as tape:
            outputs = tf.nest.flatten(
                model(list(inputs) if inputs[1:] else inputs[0], training=True)
            )
        targets = [output for output in outputs if output.dtype.is_floating]
        weights = [getattr(weight, "_value", weight) for weight in model.trainable_weights]
        slopes = tape.gradient(targets, weights) if targets and weights else []
        return outputs, [slope for slope in slopes if slope is not None]

    specs = [tf.TensorSpec(each.shape, each.dtype) for each in model.inputs]
    return tf.function(step, autograph=False).get_concrete_function(*specs).graph.as_graph_def()
