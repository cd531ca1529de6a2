"""TensorFlow does not tell a plugin that a call has ended, so its last work would not be sent."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any

from ... import _native


def apply(tf: ModuleType) -> None:
    native: Any = importlib.import_module("tensorflow.python.pywrap_tfe")
    execute, submit = native.TFE_Py_Execute, _native.library().tfdml_submit

    def execute_and_submit(handle: Any, device: str, name: Any, *rest: Any) -> Any:
        results = execute(handle, device, name, *rest)
        if type(name) is str:  # An op's is bytes.
            submit()
        return results

    native.TFE_Py_Execute = execute_and_submit
