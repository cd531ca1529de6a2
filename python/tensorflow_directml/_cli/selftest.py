"""Compare each family of kernels with the CPU, train a small model, and time it."""

from __future__ import annotations

import argparse
import sys
from typing import Any

from .child import Job
from .outcome import CommandError, Outcome, columns
from .privacy import redact

_BAR_WIDTH = 24
_PATIENCE_SECONDS = 1800


def run(options: argparse.Namespace) -> Outcome:
    variables = {"KERAS_BACKEND": "tensorflow", "TF_DIRECTML_FALLBACK": "warn"}
    report = redact(collect(Job("trials.run", variables=variables, timeout=_PATIENCE_SECONDS)))
    return Outcome(report, render(report), succeeded=report["passed"])


def collect(job: Job) -> dict[str, Any]:
    events = iter(job)
    results: list[dict[str, Any]] = []
    _show_progress(0, 1, "starting TensorFlow")
    try:
        plan = next(events)
        try:
            for name in plan["trials"]:
                _show_progress(len(results), len(plan["trials"]), name)
                results.append(next(events))
            next(events, None)
        except CommandError as error:  # A driver may take the whole process with it.
            name = [*plan["trials"], "exit"][len(results)]
            results.append({"name": name, "status": "failed", "detail": str(error)})
    finally:
        _show_progress(1, 1, "")
    return {
        "passed": all(result["status"] != "failed" for result in results),
        "adapter": plan["adapter"],
        "backend": plan["backend"],
        "speedup": results[-1].pop("speedup", None),
        "results": results,
        "warnings": job.messages,
    }


def _show_progress(done: int, total: int, doing: str) -> None:
    """With nothing being done, it clears the bar. A log gets a line for each step."""
    bar = f"[{'#' * (_BAR_WIDTH * done // total):-<{_BAR_WIDTH}}] {doing}" if doing else ""
    if sys.stderr.isatty():
        print(f"\r{bar:76}\r", end="", file=sys.stderr, flush=True)
    elif bar:
        print(bar, file=sys.stderr, flush=True)


def render(report: dict[str, Any]) -> str:
    results = report["results"]
    lines = [f"GPU:0 is {report['adapter']}, on {report['backend']}."]
    lines += columns([(each["status"], each["name"], each["detail"]) for each in results], "  ")
    lines += [f"Warning: {message}" for message in report["warnings"]]
    if report["speedup"]:
        lines.append(f"Speed-up over the CPU: {report['speedup']:.2f}x")
    if report["passed"]:
        return "\n".join([*lines, "The self-test passed."])
    advice = (
        "Update the GPU's driver, and if that does not help, report this with `doctor`'s output."
    )
    return "\n".join([*lines, f"The self-test FAILED. {advice}"])
