"""TensorFlow's memory limit and statistics do not reach a plugin's allocator."""

from __future__ import annotations

import ctypes
import functools
import importlib
from types import ModuleType
from typing import Any

from ... import _native
from ..._api import adapters
from ..internals import require
from ..runtime_start import before_start


def apply(tf: ModuleType) -> None:
    context = importlib.import_module("tensorflow.python.eager.context").Context
    require(context, "get_memory_info", "reset_memory_stats", "set_logical_device_configuration")
    get_info = context.get_memory_info
    reset_stats = context.reset_memory_stats
    configure = context.set_logical_device_configuration

    def ordinal_of(self: Any, name: str) -> int | None:
        """The plugin's number for a logical device, which differs after set_visible_devices."""
        self.ensure_initialized()
        spec = tf.DeviceSpec.from_string(name)
        if spec.device_type != "GPU":
            return None
        owners = [
            _ordinal(device)
            for device in self.get_visible_devices("GPU")
            for _ in (splits_devices(self) and self.get_logical_device_configuration(device)) or [0]
        ]
        if spec.device_index is None:
            return owners[0] if len(owners) == 1 else None
        return sorted(owners)[spec.device_index] if spec.device_index < len(owners) else None

    def splits_devices(self: Any) -> bool:
        return len(self.list_logical_devices("GPU")) > len(self.get_visible_devices("GPU"))

    @functools.wraps(get_info)
    def get_memory_info(self: Any, dev: str) -> Any:
        ordinal = ordinal_of(self, dev)
        if ordinal is None:
            return get_info(self, dev)
        memory = _native.query(f"memory {ordinal}")
        return {"current": memory["in_use"], "peak": memory["peak"]}

    @functools.wraps(reset_stats)
    def reset_memory_stats(self: Any, dev: str) -> None:
        ordinal = ordinal_of(self, dev)
        if ordinal is None:
            reset_stats(self, dev)
        else:
            _native.library().tfdml_reset_peak(ordinal)

    @functools.wraps(configure)
    def set_logical_device_configuration(self: Any, dev: Any, virtual_devices: Any) -> None:
        configure(self, dev, virtual_devices)
        if dev.device_type == "GPU":
            megabytes = sum(max(each.memory_limit, 0) for each in virtual_devices)
            _native.library().tfdml_limit_memory(_ordinal(dev), ctypes.c_double(megabytes * 2**20))

    def limit_to_fraction(config: Any) -> None:
        fraction = config.gpu_options.per_process_gpu_memory_fraction
        if not 0 < fraction < 1 or config.device_count.get("GPU") == 0:
            return
        sizes = {each.device: each.memory_bytes for each in adapters() if each.device is not None}
        for ordinal in visible_ordinals(config.gpu_options, len(sizes)):
            _native.library().tfdml_limit_memory(
                ordinal, ctypes.c_double(fraction * sizes[ordinal])
            )

    before_start(tf, limit_to_fraction)
    context.get_memory_info = get_memory_info
    context.reset_memory_stats = reset_memory_stats
    context.set_logical_device_configuration = set_logical_device_configuration


def _ordinal(physical_device: Any) -> int:
    return int(physical_device.name.rpartition(":")[2])


def visible_ordinals(gpu_options: Any, count: int) -> list[int]:
    """The plugin's number for each of a ConfigProto's GPUs. TensorFlow reports a wrong one."""
    listed = [each.strip() for each in gpu_options.visible_device_list.split(",") if each]
    known = list(map(str, range(count)))
    return [int(each) for each in listed or known if each in known]
