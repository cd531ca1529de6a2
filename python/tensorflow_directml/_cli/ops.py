"""List where each op runs: in a shader, as metadata alone, or on the host."""

from __future__ import annotations

import argparse
import difflib
from typing import Any

from .child import WITHOUT_GPU, Job
from .outcome import CommandError, Outcome, columns


def run(options: argparse.Namespace) -> Outcome:
    found = Job("kernels.list_ops", variables=WITHOUT_GPU).result()
    if options.name is not None:
        found = select(found, options.name)
    rows = [(op["name"], op["where"], _describe_dtypes(op)) for op in found]
    data = [{key: op[key] for key in ("name", "where", "dtypes")} for op in found]
    return Outcome(data, "\n".join(columns([("OP", "WHERE", "DTYPES"), *rows])))


def select(ops: list[dict[str, Any]], wanted: str) -> list[dict[str, Any]]:
    """The op of that name, or else those whose names contain it."""
    names = {op["name"].lower(): op["name"] for op in ops}
    text = wanted.strip().lower().replace("_", "")
    found = [op for op in ops if op["name"].lower() == text]
    found = found or [op for op in ops if text in op["name"].lower().replace("_", "")]
    if not found:
        close = [names[name] for name in difflib.get_close_matches(text, names)]
        hint = f". Did you mean {' or '.join(close)}?" if close else ""
        raise CommandError(f"no op has {wanted!r} in its name{hint}")
    return found


def _describe_dtypes(op: dict[str, Any]) -> str:
    others = f" (on the host: {' '.join(op['host_dtypes'])})" if op["host_dtypes"] else ""
    return (" ".join(op["dtypes"]) or "any") + others
