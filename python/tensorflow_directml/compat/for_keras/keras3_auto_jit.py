"""Keras 3: `jit_compile="auto"`, the default, turns XLA on wherever there is a GPU.

XLA has no compiler for ours, so "auto" means off, as it does on a machine with only a CPU.
"""

from types import ModuleType

from ..internals import replace


def apply(keras: ModuleType) -> None:
    replace(keras.Model, "_resolve_auto_jit_compile", lambda self: False)
