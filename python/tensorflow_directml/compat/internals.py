"""Reaching into other packages, for the shims."""

import importlib
from types import ModuleType
from typing import Any


def keras_module(keras: ModuleType, name: str) -> Any:
    """One of Keras's own modules, which moved under `src` in 2.13."""
    try:
        root = importlib.import_module(f"{keras.__name__}.src")
    except ModuleNotFoundError:
        root = keras
    return importlib.import_module(f"{root.__name__}.{name}")


def require(owner: object, *names: str) -> None:
    """Raises AttributeError now for a name that a shim would miss later, in the user's call."""
    for name in names:
        getattr(owner, name)


def replace(owner: Any, name: str, value: object) -> None:
    """Like setattr, but fails if the name has gone, when setting it would silently do nothing."""
    require(owner, name)
    setattr(owner, name, value)
