"""Installs the one wheel beside each TensorFlow of the table, and runs ten programs on each."""

import argparse
import functools
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from tensorflow_directml.compat import table

from tools.packaging import project, wheels
from tools.packaging.project import CHECKOUT, HOST, TaskError, run
from tools.packaging.targets import NIGHTLY, Target, targets

#: Takes a wheel, and returns its line of the matrix or raises TaskError.
Check = Callable[[Path], str]

_PROGRAMS = "tools.clients.everyday"
# What the plugin may say to a program that works.
_NOTICES = ("XLA cannot compile", "runs on the CPU, as")
# keras-hub 0.32 admits later versions of both, and fails with them on any device.
_KERAS_HUB = "keras-hub keras<3.16 tokenizers<1"
_WINE = "wine-"
# The program to run, and then the arguments of each `pip install` before it.
FRESH_INSTALLS = {
    "wheel-alone": (_PROGRAMS, "WHEEL"),
    "wheel-then-keras-hub": ("tools.clients.small_gpt", "WHEEL", _KERAS_HUB),
    "keras-hub-then-wheel": (
        "tools.clients.small_gpt",
        _KERAS_HUB,
        f"--no-deps WHEEL {table.NUMPY_REQUIREMENT}",
    ),
}


def check(target: Target, wheel: Path) -> str:
    target.prepare()
    target.install_wheel(wheel)
    return _outcome(target.python, "-E", "-s", "-X", "faulthandler", "-m", _PROGRAMS)


def _check_under_wine(tensorflow: str, wheel: Path) -> str:
    from tools.wine import rig  # Windows cannot import it.

    with rig.installed(wheel, tensorflow):
        python = (sys.executable, "-m", "tools.wine.rig", f"--tensorflow={tensorflow}")
        return _outcome(*python, "-m", _PROGRAMS)


def _check_fresh_install(name: str, wheel: Path) -> str:
    """Installs as the README says, with pip, into a new environment."""
    target = Target(name, ["python=3.12", "pip", "libvulkan-loader"], [])
    program, *steps = FRESH_INSTALLS[name]
    try:
        target.prepare()
        for step in steps:
            words = (wheel if word == "WHEEL" else word for word in step.split())
            target.run_pip("install", "--no-compile", *words)
        return _outcome(target.python, "-E", "-s", "-m", program)
    finally:
        target.remove()


def _outcome(*command: str | Path) -> str:
    """Runs a module of tools.clients, and reads both its results and what the plugin said."""
    done = subprocess.run(
        command,
        cwd=CHECKOUT,
        env={**os.environ, "TF_CPP_MIN_LOG_LEVEL": "2"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    print(done.stdout, end="", flush=True)
    return summary(done.returncode, done.stdout)


def summary(status: int, output: str) -> str:
    passed, failed = (re.findall(rf"^{word} +(\w+)", output, re.M) for word in ("ok", "FAIL"))
    count = f"{len(passed)} of {len(passed) + len(failed)}"
    if failed:
        raise TaskError(f"{count}, without {', '.join(failed)}")
    said = re.findall(r"^tensorflow-directml: (.*)", output, re.M)
    if warnings := [line for line in said if not any(notice in line for notice in _NOTICES)]:
        raise TaskError(f"the plugin said: {warnings[0]}")
    if status or not passed:
        raise TaskError(f"it ended with status {status}, after {len(passed)} had passed")
    readbacks = sum(map(int, re.findall(r"(\d+) readbacks", output)))
    versions = re.findall(r"^TensorFlow \d.*", output, re.M)[0]
    return f"{count}  {versions}" + (f", {readbacks} readbacks" if readbacks else "")


def checks() -> dict[str, Check]:
    found: dict[str, Check] = {
        name: functools.partial(check, target) for name, target in targets().items()
    }
    if HOST == "linux-64":
        for name in FRESH_INSTALLS:
            found[name] = functools.partial(_check_fresh_install, name)
        for version in table.WINDOWS:
            minor = version.rpartition(".")[0]
            found[_WINE + minor] = functools.partial(_check_under_wine, version)
    return found


def default_names() -> list[str]:
    """Wine needs root and the other wheel, and a nightly is no part of the table."""
    return [name for name in checks() if name != NIGHTLY and not name.startswith(_WINE)]


def _run_matrix(names: Sequence[str], wheel_for: Callable[[str], Path]) -> None:
    known, lines, failed = checks(), [], False
    for name in names:
        wheel = wheel_for("win-64" if name.startswith(_WINE) else HOST)
        print(f"\n== {name}", flush=True)
        try:
            lines.append(f"{name:22}{known[name](wheel)}")
        except (TaskError, subprocess.CalledProcessError) as error:
            lines.append(f"{name:22}FAILED: {error}")
            failed = True
    print("", *lines, sep="\n", flush=True)
    if failed:
        raise TaskError("not every TensorFlow passed")


def _run_tests(target: Target, wheel: Path, arguments: Sequence[str]) -> None:
    target.prepare()
    target.add_test_packages()
    target.install_wheel(wheel)
    arguments = arguments or ["-n", "2", "--dist", "worksteal"]
    run(target.python, "-m", "pytest", *arguments, cwd=CHECKOUT)


def main() -> None:
    known, pinned = checks(), [name for name in targets() if name != NIGHTLY]
    parser = argparse.ArgumentParser(prog="nox -s compat --", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}")
    wheels.add_reuse_option(parser)
    parser.add_argument(
        "--pytest",
        nargs=argparse.REMAINDER,
        help="run the tests instead, in the one environment named; what follows goes to pytest",
    )
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"no environment is called {unknown[0]!r}: choose from {', '.join(known)}")

    wheel_for = functools.cache(lambda platform: wheels.obtain(platform, options.reuse_wheels))
    if options.pytest is None:
        _run_matrix(options.names or default_names(), wheel_for)
    elif len(options.names) == 1 and options.names[0] in pinned:
        _run_tests(targets()[options.names[0]], wheel_for(HOST), options.pytest)
    else:
        parser.error(f"--pytest needs one of {', '.join(pinned)}")


if __name__ == "__main__":
    project.run_task(main)
