"""Plays small recordings on the card, and compares their results with those of TensorFlow's CPU."""

import array
import gzip
import json
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from contender import KIT, ContenderError, player

#: The settings that make each form of the shaders run.
FORMS = {
    "as chosen": (),
    "matrix units": ("matrix_units=1",),
    "no optional feature": ("features=no_sixteen_bit,no_subgroups,no_matrices,no_integer_dot",),
}


def listed() -> dict[str, Any]:
    index: dict[str, Any] = json.loads((KIT / "recordings" / "checks.json").read_text())
    return index


def worst_error(got: Any, want: Any) -> float:
    """As a share of the largest value. What is not finite must be the same."""
    worst = 0.0
    for ours, theirs in zip(got, want) if got != want else ():
        if math.isfinite(ours) and math.isfinite(theirs):
            worst = max(worst, abs(ours - theirs))
        elif ours != theirs and not (math.isnan(ours) and math.isnan(theirs)):
            return math.inf
    return worst and worst / max(max(filter(math.isfinite, map(abs, want))), 1e-30)


def problem_with(results: bytes, recording: str, check: dict[str, Any]) -> str:
    expected = gzip.decompress((KIT / "recordings" / f"{recording}.expected.gz").read_bytes())
    # Earlier copies to the host, such as a step's logs, come first.
    results = results[-len(expected) :]
    if len(results) != len(expected):
        return "some results are missing"
    start = 0
    for number, (code, count) in enumerate(check["results"], 1):
        end = start + count * array.array(code).itemsize
        got, want = (array.array(code, each[start:end]) for each in (results, expected))
        error = worst_error(got, want) if code in "fd" else math.inf if got != want else 0
        if error > check["tolerance"]:
            return f"result {number} is off by {error:.1e}, and {check['tolerance']:.0e} is allowed"
        start = end
    return ""


def run_check(
    recording: str, check: dict[str, Any], form: str, backend: str, deadline: float
) -> str:
    """What is wrong, if anything."""
    settings = FORMS[form]
    with (
        tempfile.TemporaryDirectory() as folder,
        player(recording, backend, deadline, *settings) as ours,
    ):
        try:
            answer = ours.ask(f"check {Path(folder, 'results')}")
        except ContenderError as error:
            return str(error)
        if form == "matrix units" and not answer["matrix_dispatches"]:
            return "nothing ran on the matrix units"
        return problem_with(Path(folder, "results").read_bytes(), recording, check)


def run_all(adapter: dict[str, Any], deadline: float) -> Iterator[dict[str, Any]]:
    for recording, check in listed().items():
        if check["dtype"] == "float64" and not adapter["float64"]:
            continue
        takes_units = check["is_product"] and check["dtype"] in adapter["matrix_dtypes"]
        for form in FORMS:
            if takes_units or form != "matrix units":
                problem = run_check(recording, check, form, adapter["backend"], deadline)
                yield {
                    "backend": adapter["backend"],
                    "name": check["name"],
                    "form": form,
                    "problem": problem,
                }
