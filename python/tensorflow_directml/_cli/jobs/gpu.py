"""What `selftest`'s trials need of GPU:0."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from ... import _api, _native
from ..outcome import CommandError

GPU, CPU = "/GPU:0", "/CPU:0"


class Failure(Exception):
    pass


def first_adapter(tf: Any) -> dict[str, Any]:
    state = _native.query("state")
    if not state["devices"] or not tf.config.list_logical_devices("GPU"):
        cause = state["problem"] or "TensorFlow did not load the plugin"
        raise CommandError(f"there is no GPU to test: {cause}. Run: tensorflow-directml doctor")
    return next(dict(each) for each in _native.query("adapters") if each["device"] == 0)


@contextlib.contextmanager
def on_the_gpu(tf: Any) -> Iterator[None]:
    before = _api.stats().dispatches
    with tf.device(GPU):
        yield
    if _api.stats().dispatches == before:
        raise Failure("nothing ran on the GPU")


@contextlib.contextmanager
def forced(**settings: str) -> Iterator[None]:
    override = _native.library().tfdml_override
    for name, value in settings.items():
        override(name.encode(), value.encode())
    try:
        yield
    finally:
        for name in settings:
            override(name.encode(), b"")


def why_no_matrix_units(dtype: str) -> str:
    """Empty if the plugin would use them. Units that it has found wrong are not tried again."""
    units = _native.query("matrix_units")[0]
    if dtype in units["dtypes"]:
        return ""
    return f"they do not take {dtype}" if units["in_use"] else str(units["state"])
