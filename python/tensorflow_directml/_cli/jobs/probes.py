"""What `doctor` asks of the plugin library, and then of TensorFlow."""

from collections.abc import Iterator
from typing import Any

from ... import _api, _native
from ..outcome import CommandError
from . import load_tensorflow


def listing() -> Iterator[dict[str, Any]]:
    _native.library()
    yield {"library": True}
    yield {"adapters": _native.query("adapters")}
    yield {"settings": _native.query("settings"), "state": _native.query("state")}


def library() -> Iterator[dict[str, Any]]:
    yield from listing()
    if any(adapter.backend == "d3d12" for adapter in _api.adapters()):
        yield {"directml": _native.query("directml")}
    yield {"matrix_units": _native.query("matrix_units")}


def tensorflow() -> Iterator[dict[str, Any]]:
    tf = load_tensorflow()
    yield {"imported": True}
    gpus = tf.config.list_logical_devices("GPU")
    state = _native.query("state")
    yield {"state": state}
    for gpu in gpus if state["devices"] else ():
        before = _api.stats().dispatches
        with tf.device(gpu.name):
            total = float(tf.reduce_sum(tf.square(tf.constant([1.0, 2.0, 3.0]))))
        if total != 14 or _api.stats().dispatches == before:
            raise CommandError(f"{gpu.name} did not compute a trial sum correctly")
        yield {"computed": True}
    yield {"stage": "keras"}
    tf.keras.Model  # noqa: B018  Keras loads on first use, and its shims with it.
