"""Which calls of `keras.ops` leave the GPU. `python -m tools.keras_ops` finds out afresh."""

import json
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_name("table.json")
"""Keras's version, and for each call the ops that fall back and whether it reads from the GPU."""


def recorded() -> dict[str, Any]:
    table: dict[str, Any] = json.loads(TABLE.read_text(encoding="utf-8"))
    return table
