"""Reads the library's list of adapters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def is_left_out(adapter: Mapping[str, Any]) -> bool:
    """By the user's choice. One that cannot be used may have a number too."""
    return "leaves it out" in adapter["hidden"]
