"""Compare each family of kernels with the CPU, train a small model, and time it."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from . import back_ends, doctor
from .child import Job
from .outcome import CommandError, Outcome, columns
from .privacy import redact

_BAR_WIDTH = 24
_PATIENCE_SECONDS = 1800
_VARIABLES = {"KERAS_BACKEND": "tensorflow", "TF_DIRECTML_FALLBACK": "warn"}


def run(options: argparse.Namespace) -> Outcome:
    report = collect(Job("trials.run", variables=_VARIABLES, timeout=_PATIENCE_SECONDS))
    names = back_ends.of_this_system()
    report["back_ends"] = []
    for number, name in enumerate(names if len(names) > 1 else ()):
        _show_progress(number, len(names), f"timing {name}")
        report["back_ends"].append(back_ends.measure(name, _VARIABLES, _PATIENCE_SECONDS))
    _show_progress(1, 1, "")
    report = redact({**report, **doctor.installation()})
    if options.output:
        try:
            Path(options.output).write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
        except OSError as error:  # The result is still printed.
            print(f"tensorflow-directml: {options.output}: {error.strerror}", file=sys.stderr)
            return Outcome(report, render(report), succeeded=False)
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
        **{name: value for name, value in plan.items() if name != "trials"},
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
    lines += back_ends.render(report.get("back_ends", []))
    if report["passed"]:
        return "\n".join([*lines, "The self-test passed."])
    advice = "Update the GPU's driver. If that does not help, report it with `--output`'s file."
    return "\n".join([*lines, f"The self-test FAILED. {advice}"])
