"""TensorFlow lists a device whose allocator is a plugin's as having no memory."""

from __future__ import annotations

import functools
import importlib
import re
from types import ModuleType
from typing import Any

from ... import _native
from .memory import visible_ordinals

_GPU = re.compile(r"(?:/job:localhost/replica:0/task:0)?/device:GPU:(\d+)")


def apply(tf: ModuleType) -> None:
    device_lib: Any = importlib.import_module("tensorflow.python.client.device_lib")
    session = importlib.import_module("tensorflow.python.client.session").BaseSession
    native = device_lib._pywrap_device_lib
    list_local, list_of_session = native.list_devices, session.list_devices

    def list_devices(serialised: bytes | None) -> list[bytes]:
        config = tf.compat.v1.ConfigProto.FromString(serialised or b"")
        record = device_lib.device_attributes_pb2.DeviceAttributes
        devices = [record.FromString(each) for each in list_local(serialised)]
        for device in devices:
            device.memory_limit = device.memory_limit or _memory_of(device.name, config)
        return [device.SerializeToString() for device in devices]

    @functools.wraps(list_of_session)
    def list_with_memory(self: Any) -> Any:
        devices = list_of_session(self)
        for each in devices:
            each._memory_limit_bytes = each.memory_limit_bytes or _memory_of(
                each.name, self._config
            )
        return devices

    native.list_devices, session.list_devices = list_devices, list_with_memory


def _memory_of(name: str, config: Any) -> int:
    if not (found := _GPU.fullmatch(name)):
        return 0
    options = config.gpu_options
    ordinals = visible_ordinals(options, _native.query("state")["devices"])
    splits = [len(each.memory_limit_mb) or 1 for each in options.experimental.virtual_devices]
    shares = [
        (ordinal, count)
        for ordinal, count in zip(ordinals, splits or [1] * len(ordinals))
        for _ in range(count)
    ]
    ordinal, count = shares[min(int(found[1]), len(shares) - 1)]
    return int(_native.query(f"memory {ordinal}")["budget"] // count)
