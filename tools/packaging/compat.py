"""Installs the one wheel beside many TensorFlows, and trains on each or sees it refuse."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tensorflow_directml.compat import table

from tools.packaging import project, wheels
from tools.packaging.environment import conda_packages, pip_packages
from tools.packaging.programs import ONLY_CONDA_FORGE, python_of, run_program
from tools.packaging.project import CACHE, CHECKOUT, HOST, TRAINING_CHECK, TaskError, run

DEFAULT = (
    *("pip-2.10", "pip-2.12", "pip-2.15", "pip-2.17", "pip-2.18", "conda-2.19", "pip-2.22"),
    *("pip-2.21", "cuda-2.22"),
)
_LOGS = CHECKOUT / "build/logs"


@dataclass(frozen=True)
class Target:
    conda: list[str]
    pip: list[str]
    works: bool
    #: Whether pip should find the wheel's requirements already met, and change nothing.
    meets_requirements: bool = False


def targets() -> dict[str, Target]:
    found = {}
    pip_source = table.PIP_LINUX if HOST == "linux-64" else table.PIP_WINDOWS
    for pins in table.PINS:
        release = table.release_of(pins.tensorflow)
        assert release
        conda, minor = conda_packages(pins, HOST), release.tensorflow
        if pins.installer == "pip":
            works = pip_source in release.works
            found[f"pip-{minor}"] = Target(conda, pip_packages(pins), works, works)
        elif HOST == "linux-64":
            found[f"conda-{minor}"] = Target(conda, [], works=True)
        if pins.installer == "pip" and release is table.RELEASES[-1]:
            found["nightly"] = Target(conda, ["--upgrade", "tf-nightly-cpu"], works=True)
            if HOST == "linux-64":
                found[f"cuda-{minor}"] = Target(conda, pip_packages(pins, "tensorflow"), False)
    return found


def _prepare(name: str, target: Target) -> Path:
    """Returns the Python of a cached environment, first bringing it up to date."""
    prefix, log = CACHE / "environments" / name, _LOGS / f"compat-{name}.log"
    stamp, wanted = prefix / "packages.json", json.dumps([target.conda, target.pip])
    if name == "nightly" or not stamp.exists() or stamp.read_text() != wanted:
        shutil.rmtree(prefix, ignore_errors=True)
        create = ("create", "-q", "-y", "-p", str(prefix), *ONLY_CONDA_FORGE)
        run_program("conda", *create, *target.conda, log=log)
        if target.pip:
            run(python_of(prefix), "-m", "pip", "install", "--no-compile", *target.pip, log=log)
        stamp.write_text(wanted)
    return python_of(prefix)


def _install(python: Path, wheel: Path, target: Target, log: Path) -> None:
    pip = (python, "-m", "pip")
    run(*pip, "uninstall", "-y", "tensorflow-directml", log=log)
    # With no index, pip fails where it would have replaced a package that is already there.
    options = ["--no-index"] if target.meets_requirements else ["--no-deps"]
    run(*pip, "install", *options, wheel, log=log)


def check(name: str, wheel: Path) -> Path:
    """Returns the environment's Python."""
    target = targets()[name]
    python = _prepare(name, target)
    _install(python, wheel, target, _LOGS / f"compat-{name}.log")
    _train(python, target.works)
    return python


def _train(python: Path, works: bool) -> None:
    """Runs the recipe's test away from the checkout, and reads what the plugin had to say."""
    options = [] if works else ["--no-device"]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [
                python,
                "-I",
                "-X",
                "faulthandler",
                TRAINING_CHECK,
                *options,
            ],
            cwd=folder,
            env={**os.environ, "TF_CPP_MIN_LOG_LEVEL": "2"},
            capture_output=True,
            text=True,
            errors="replace",
        )
    messages = [
        line for line in done.stderr.splitlines() if line.startswith("tensorflow-directml:")
    ]
    print(done.stdout, *(f"{message}\n" for message in messages), sep="", end="", flush=True)
    if done.returncode:
        print(*done.stderr.splitlines()[-40:], sep="\n", flush=True)
        raise TaskError(f"training failed with status {done.returncode}")
    if not works and (len(messages) != 1 or "pip install" not in messages[0]):
        raise TaskError("a refusal should be one message, with the command that cures it")
    if works and any("shim" in message or "does not match" in message for message in messages):
        raise TaskError("a shim or a version does not fit")


def main() -> None:
    known = targets()
    parser = argparse.ArgumentParser(prog="nox -s compat --", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}")
    wheels.add_reuse_option(parser)
    options = parser.parse_args()
    names = options.names or [name for name in DEFAULT if name in known]
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no environment is called {unknown[0]!r}: choose from {', '.join(known)}")

    wheel = wheels.obtain(HOST, options.reuse_wheels)
    outcomes, failed = [], False
    for name in names:
        print(f"\n== {name}", flush=True)
        try:
            check(name, wheel)
            outcomes.append(f"{name:12}{'trains' if known[name].works else 'refuses cleanly'}")
        except TaskError as error:
            outcomes.append(f"{name:12}FAILED: {error}")
            failed = True
    print("", *outcomes, sep="\n", flush=True)
    if failed:
        raise TaskError("not every TensorFlow passed")


if __name__ == "__main__":
    project.run_task(main)
