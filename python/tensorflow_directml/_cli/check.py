"""List the ops of a saved model that would run on the host."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import Any

from .child import WITHOUT_GPU, Job
from .outcome import CommandError, Outcome, columns

_KINDS = "a .keras, .h5, SavedModel or frozen .pb"
_DESCRIPTIONS = {
    "keras": "a Keras model",
    "h5": "a Keras model in HDF5",
    "saved_model": "a SavedModel",
    "frozen_graph": "a frozen graph",
}


def run(options: argparse.Namespace) -> Outcome:
    try:
        kind, path = identify(Path(os.path.expanduser(options.model)))
        job = Job("models.check", kind, str(path), variables=WITHOUT_GPU)
        report = {"model": options.model, "format": kind, **job.result()}
    except CommandError as error:
        raise CommandError(f"cannot check {options.model}: {error}") from error
    except OSError as error:
        raise CommandError(f"cannot check {options.model}: {error.strerror}") from error
    return Outcome(report, render(report))


def identify(path: Path) -> tuple[str, Path]:
    """The format, and the file to read. Contents decide, since Keras 2 wrote HDF5 as .keras."""
    if path.is_dir():
        if (path / "saved_model.pb").is_file():
            return "saved_model", path / "saved_model.pb"
        if (path / "config.json").is_file() and (path / "metadata.json").is_file():
            return "keras", path / "config.json"
        raise CommandError(f"the folder holds no saved_model.pb. Give {_KINDS}")
    if path.exists() and not path.is_file():
        raise CommandError("it is not a regular file")
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise CommandError("the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise CommandError("it is a Git LFS pointer, not the model. Run: git lfs pull")
    if start.startswith(b"PK\x03\x04"):
        return "keras", path
    if start.startswith(b"\x89HDF"):
        return "h5", path
    if path.suffix.lower() == ".pb":
        # Their first fields differ: a SavedModel's is a number, and a graph's a node.
        return ("saved_model" if start[0] == 0x08 else "frozen_graph"), path
    if path.suffix.lower() in (".keras", ".h5", ".hdf5"):
        raise CommandError("it is damaged, or not a Keras model: it is neither zip nor HDF5")
    raise CommandError(f"it is not {_KINDS}")


def render(report: dict[str, Any]) -> str:
    lines = [f"{report['model']} is {_DESCRIPTIONS[report['format']]} of {report['nodes']} ops."]
    if report["host"]:
        rows = [(op["name"], " ".join(op["dtypes"]), str(op["count"])) for op in report["host"]]
        lines += [
            "These would run on the host:",
            *columns([("OP", "DTYPES", "COUNT"), *rows], "  "),
        ]
    else:
        lines.append("None would fall back to the host.")
    if report["unknown_ops"]:
        lines.append(f"This TensorFlow has no kernel for: {', '.join(report['unknown_ops'])}")
    if report["skipped_layers"]:
        lines.append(
            "These layers were left out, as they would run the model's own code or read other "
            f"files: {', '.join(report['skipped_layers'])}. To check them, export a SavedModel."
        )
    return "\n".join(lines)
