"""Checks the plugin's values on this machine's GPU, then times it beside PyTorch, if that is here.

It needs only a graphics driver and Python 3.10. It fails on a wrong value, or if our step does.
"""

import argparse
import importlib.util
import itertools
import platform
import sys
import time
from pathlib import Path
from typing import Any

import checks
import report
from contender import ContenderError, player
from timing import time_step
from workloads import FULL, PRECISIONS


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"steps to time, of {', '.join(FULL)} (default: all)"
    )
    parser.add_argument("--quick", action="store_true", help="take reduced sizes")
    parser.add_argument("--minutes", type=float, default=10, help="the time limit (default: 10)")
    parser.add_argument("--rounds", type=int, default=10, help="timed steps of each contender")
    parser.add_argument(
        "--peer",
        choices=["both", "eager", "none"],
        default="both",
        help="PyTorch eager and compiled, eager alone, or neither",
    )
    parser.add_argument("--no-checks", action="store_true", help="only time")
    parser.add_argument("--output", type=Path, default=Path("results"), metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.names) - set(FULL):
        parser.error(f"there is no step called {unknown.pop()}: choose from {', '.join(FULL)}")
    if options.rounds < 1 or not 0 < options.minutes < 1e5:
        parser.error("--rounds and --minutes must be positive")
    return options


def find_adapters(deadline: float) -> list[dict[str, Any]]:
    """GPU:0, on each back end that has one."""
    found = []
    is_wsl = Path("/dev/dxg").exists()
    for backend in ("d3d12", "vulkan") if sys.platform == "win32" or is_wsl else ("vulkan",):
        with player(next(iter(checks.listed())), backend, deadline) as ours:
            try:
                found.append(ours.ask("adapter"))
                print(f"{backend}: {found[-1]['name']}. Matrix units: {found[-1]['matrix_units']}")
            except ContenderError as error:
                print(f"{backend}: {error}")
    return found


def check_values(results: dict[str, Any], output: Path, deadline: float) -> None:
    for adapter in results["adapters"]:
        for check in checks.run_all(adapter, deadline):
            results["checks"].append(check)
            report.write(output, results)
            verdict = f"WRONG: {check['problem']}" if check["problem"] else "right"
            print(f"{check['backend']}, {check['name']}, {check['form']}: {verdict}", flush=True)


def time_steps(results: dict[str, Any], options: argparse.Namespace, deadline: float) -> None:
    backends = [each["backend"] for each in results["adapters"]]
    has_peer = options.peer != "none" and importlib.util.find_spec("torch") is not None
    cases = list(itertools.product([results["size"]], options.names or FULL, PRECISIONS))
    # Compiling takes minutes, so it comes in a second pass, with the time that is left.
    passes = [
        ["eager"] * has_peer,
        *[["eager", "compiled"]] * (has_peer and options.peer == "both"),
    ]
    steps: dict[Any, dict[str, Any]] = {}
    for modes, case in itertools.product(passes, cases):
        if "compiled" in modes and case[1] == "product":
            continue
        step = time_step(case, backends, modes, options.rounds, deadline)
        if time.monotonic() >= deadline:
            raise TimeoutError
        steps[case] = step
        results["steps"] = list(steps.values())
        report.write(options.output, results)
        print(report.describe_step(step), flush=True)


def main() -> int:
    options = parse_options()
    deadline = time.monotonic() + 60 * options.minutes
    size = "quick" if options.quick else "full"
    results: dict[str, Any] = {
        "system": platform.platform(),
        "size": size,
        "adapters": [],
        "checks": [],
        "steps": [],
    }
    is_checked = False
    try:
        results["adapters"] = find_adapters(deadline)
        if not results["adapters"]:
            return 1
        if not options.no_checks:
            check_values(results, options.output, deadline)
        is_checked = True
        time_steps(results, options, deadline)
    except TimeoutError:
        print(f"Stopped at the limit of {options.minutes:g} minutes, which --minutes raises.")
    report.write(options.output, results)
    print(f"\n{report.table(results)}\nThe JSON and a chart are in {options.output}")
    entries = [
        *results["checks"],
        *(each for step in results["steps"] for each in step["ours"].values()),
    ]
    failures = sum(bool(each.get("problem")) for each in entries)
    if failures or not is_checked:
        print(
            f"FAILED: {failures} checks or steps"
            if failures
            else "FAILED: the checks did not finish"
        )
    return int(failures > 0 or not is_checked)


if __name__ == "__main__":
    sys.exit(main())
