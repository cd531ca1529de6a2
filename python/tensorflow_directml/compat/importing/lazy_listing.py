"""After it has loaded any plugin, it lists its devices, and so fixes them.

Without a plugin, a program may still fork or set CUDA_VISIBLE_DEVICES after the import. This leaves
the listing until the program asks for it.
"""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any


def apply_during_import(context: ModuleType) -> None:
    list_again = context.Context.reinitialize_physical_devices

    @functools.wraps(list_again)
    def list_if_listed_before(self: Any) -> None:
        if self._physical_devices is not None:
            list_again(self)

    context.Context.reinitialize_physical_devices = list_if_listed_before
