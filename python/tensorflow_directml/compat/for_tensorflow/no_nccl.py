"""The CUDA build: distribution strategies ask for NCCL, which cannot reach the plugin's devices."""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any, Callable


def apply(tf: ModuleType) -> None:
    if not tf.test.is_built_with_cuda():
        return
    collectives = importlib.import_module("tensorflow.python.ops.gen_collective_ops")
    for name, function in list(vars(collectives).items()):
        if name.startswith("collective_"):
            setattr(collectives, name, _without_nccl(function))


def _without_nccl(collective: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(collective)
    def run(*arguments: Any, **options: Any) -> Any:
        if str(options.get("communication_hint")).lower() == "nccl":
            options["communication_hint"] = "auto"
        return collective(*arguments, **options)

    return run
