"""The ops that TensorFlow's CUDA build has on the GPU. `find.py` asks its registry afresh."""

import json
from pathlib import Path
from typing import Any


def recorded() -> dict[str, Any]:
    text = Path(__file__).with_name("table.json").read_text(encoding="utf-8")
    table: dict[str, Any] = json.loads(text)
    return table
