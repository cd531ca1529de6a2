"""Show the versions, adapters and settings, and how to cure each problem."""

from __future__ import annotations

import argparse
import os
import platform
from typing import Any

from ..compat.version_check import TENSORFLOWS, installed_version
from . import culprits, diagnosis, wsl
from .child import Job
from .outcome import CommandError, Outcome, columns
from .privacy import redact

_PACKAGES = (
    "tensorflow-directml",
    *TENSORFLOWS,
    *("keras", "tf-keras", "numpy", "tensorflow-directml-plugin"),
)
_MEANING_OF_UNSET = {
    "DML_VISIBLE_DEVICES": "all",
    "TF_DIRECTML_BACKEND": "the system's own",
    "TF_DIRECTML_MEMORY_LIMIT_MB": "the driver's budget",
}
_PATIENCE_SECONDS = 300


def run(options: argparse.Namespace) -> Outcome:
    report = redact(examine())
    return Outcome(report, render(report), succeeded=report["usable"] or report["left_to_cuda"])


def examine() -> dict[str, Any]:
    library, tensorflow = _probe("library"), _probe("tensorflow")
    if library["failure"] and library.get("library"):
        library["way_round"] = culprits.find()
    versions = _package_versions()
    problems = diagnosis.problems(versions, library, tensorflow, os.environ)
    computed = tensorflow.get("computed", False)
    return {
        "usable": computed and not tensorflow["failure"],
        "left_to_cuda": diagnosis.left_to_cuda(tensorflow),
        **installation(),
        "adapters": library.get("adapters", []),
        "directml": library.get("directml", []),
        "matrix_units": library.get("matrix_units", []),
        "settings": library.get("settings", {}),
        "environment": diagnosis.relevant_variables(os.environ),
        "problems": [{"problem": each.cause, "cure": each.cure} for each in problems],
        "notes": diagnosis.notes(versions, tensorflow, problems),
    }


def installation() -> dict[str, Any]:
    versions = {"python": platform.python_version(), **_package_versions()}
    return {"system": wsl.describe(platform.platform()), "versions": versions}


def _package_versions() -> dict[str, str]:
    return {name: version for name in _PACKAGES if (version := installed_version(name))}


def _probe(name: str) -> dict[str, Any]:
    """All that the probe found before it ended, and its "failure" if that was too soon."""
    job = Job(f"probes.{name}", timeout=_PATIENCE_SECONDS)
    found: dict[str, Any] = {"failure": ""}
    try:
        for part in job:
            found.update(part)
    except CommandError as error:
        found["failure"] = str(error)
    return {**found, "messages": job.messages}


def render(report: dict[str, Any]) -> str:
    sections = {
        "Versions": columns([("system", report["system"]), *report["versions"].items()]),
        "Adapters": [line for each in report["adapters"] for line in _describe(each)],
        "DirectML": [
            f"GPU:{each['device']}  {each['version'] or 'no version'}: {each['state']}"
            for each in report["directml"]
        ]
        or ["not used: it needs a GPU on Direct3D 12"],
        "Matrix units": [
            f"GPU:{each['device']}  {each['state']}" for each in report["matrix_units"]
        ],
        "Settings in force": columns(
            (name, _describe_setting(name, value)) for name, value in report["settings"].items()
        ),
        "Environment": [f"{name}={value}" for name, value in report["environment"].items()],
        "Problems": [
            line
            for each in report["problems"]
            for line in (f"- {each['problem']}", f"  Cure: {each['cure']}")
        ],
    }
    if report["notes"]:
        sections["Notes"] = [f"- {note}" for note in report["notes"]]
    lines = []
    for title, body in sections.items():
        lines += [title, *(f"  {line}" for line in body or ["none"]), ""]
    if report["left_to_cuda"]:
        return "\n".join([*lines, "TensorFlow runs on its own CUDA GPUs."])
    if not report["usable"]:
        return "\n".join([*lines, "TensorFlow cannot use a GPU."])
    first = next((each["name"] for each in report["adapters"] if each["device"] == 0), "")
    return "\n".join([*lines, f"TensorFlow runs on GPU:0, {first}."])


def _describe(adapter: dict[str, Any]) -> list[str]:
    role = "hidden" if adapter["device"] is None else f"GPU:{adapter['device']}"
    facts = [
        *([] if adapter["index"] is None else [f"adapter {adapter['index']}"]),
        adapter["kind"],
        f"{adapter['memory_bytes'] >> 20} MB",
        f"id {adapter['vendor_id']:04x}:{adapter['device_id']:04x}",
    ]
    details = [", ".join(facts), f"{adapter['backend']}, driver {adapter['driver']}"]
    if adapter["hidden"]:
        details.append(f"hidden because {adapter['hidden']}")
    return [f"{role:8}{adapter['name']}", *(f"{'':8}{line}" for line in details)]


def _describe_setting(name: str, value: object) -> str:
    if isinstance(value, bool):
        return str(int(value))
    return str(value or _MEANING_OF_UNSET.get(name, "unset"))
