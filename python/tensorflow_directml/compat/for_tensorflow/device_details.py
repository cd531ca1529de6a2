"""`get_device_details` raises for a plugin's device until the runtime starts.

Starting the runtime would make later calls such as `set_visible_devices` fail, so answer from the
adapter list instead.
"""

import functools
import importlib
from types import ModuleType
from typing import Any

from ..._api import adapters


def apply(tf: ModuleType) -> None:
    context = importlib.import_module("tensorflow.python.eager.context").Context
    original = context.get_device_details

    @functools.wraps(original)
    def get_device_details(self: Any, device: Any) -> Any:
        if isinstance(device, tf.config.PhysicalDevice):
            for adapter in adapters():
                if device.name == f"/physical_device:GPU:{adapter.device}":
                    return {"device_name": adapter.name}
        return original(self, device)

    context.get_device_details = get_device_details
