"""What is timed, at full and at reduced size. The recordings and the peer are made from this."""

from typing import Any

PRECISIONS = ("float32", "mixed")
_ENCODER = {"model": "encoder", "words": 30522, "width": 768, "heads": 12}
_SMALL_ENCODER = {"model": "encoder", "words": 500, "width": 64, "heads": 2, "depth": 1}

FULL: dict[str, dict[str, Any]] = {
    "resnet50": {"model": "resnet", "batch": 32, "side": 224, "width": 64, "blocks": (3, 4, 6, 3)},
    "bert": {**_ENCODER, "batch": 32, "length": 128, "depth": 12, "causal": False},
    "long-context": {**_ENCODER, "batch": 2, "length": 2048, "depth": 6, "causal": True},
    "lstm": {"model": "lstm", "batch": 64, "length": 200, "words": 20000, "width": 128},
    "decoding": {
        "model": "decoder",
        **{"batch": 1, "length": 512, "words": 50257, "width": 768, "heads": 12, "depth": 12},
    },
    "product": {"model": "product", "side": 4096},
}
QUICK: dict[str, dict[str, Any]] = {
    "resnet50": {"model": "resnet", "batch": 2, "side": 32, "width": 8, "blocks": (1, 1)},
    "bert": {**_SMALL_ENCODER, "batch": 2, "length": 16, "causal": False},
    "long-context": {**_SMALL_ENCODER, "batch": 1, "length": 192, "causal": True},
    "lstm": {"model": "lstm", "batch": 4, "length": 12, "words": 200, "width": 16},
    "decoding": {
        "model": "decoder",
        **{"batch": 1, "length": 16, "words": 500, "width": 64, "heads": 2, "depth": 1},
    },
    "product": {"model": "product", "side": 256},
}
SIZES = {"full": FULL, "quick": QUICK}


def recording_name(size: str, name: str, precision: str) -> str:
    return f"{size}-{name}-{precision}"
