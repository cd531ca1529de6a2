"""Which of the system's graphics APIs trains faster."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from .child import Job
from .outcome import CommandError, columns

# A smaller gain may be noise, and is not worth leaving the default for.
_LEAST_GAIN = 1.1


def of_this_system() -> tuple[str, ...]:
    """The default comes first."""
    return ("d3d12", "vulkan") if sys.platform == "win32" else ("vulkan",)


def measure(name: str, variables: Mapping[str, str], timeout: float) -> dict[str, Any]:
    chosen = {**variables, "TF_DIRECTML_BACKEND": name}
    found = {"backend": name, "adapter": "", "step_seconds": {}, "failure": ""}
    try:
        return {**found, **Job("speed.of_back_end", variables=chosen, timeout=timeout).result()}
    except CommandError as error:
        return {**found, "failure": str(error)}


def render(measured: Sequence[Mapping[str, Any]]) -> list[str]:
    if not measured:
        return []
    rows = [(each["backend"], each["failure"] or _describe(each)) for each in measured]
    default, *others = measured
    advice = []
    for other in others:
        wins = [
            policy
            for policy, seconds in other["step_seconds"].items()
            if seconds * _LEAST_GAIN < default["step_seconds"].get(policy, float("inf"))
        ]
        if wins:
            advice.append(f"For {' and '.join(wins)}, set TF_DIRECTML_BACKEND={other['backend']}.")
    advice = advice or ["Leave TF_DIRECTML_BACKEND unset."]
    return ["A training step on each back end:", *columns(rows, "  "), *advice]


def _describe(measured: Mapping[str, Any]) -> str:
    times = [
        f"{seconds * 1e3:.1f} ms in {name}" for name, seconds in measured["step_seconds"].items()
    ]
    return f"{' and '.join(times)}, on {measured['adapter']}"
