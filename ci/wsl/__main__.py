"""Tests the Linux wheel on a stand-in for WSL 2. Other arguments go to pytest."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ci.wsl import shaders, stand_in
from tools.packaging import project, wheels

# In the format of dxcore.cc.
_GPU = "Stand-in GPU,1,4660,1,8192,discrete;"
_TESTS = (
    "tests/wsl tests/windows tests/ops tests/fusion/test_attention.py "
    "tests/reliability/test_fork.py"
)
_NO_TESTS_SELECTED = 5


def compile_only() -> None:
    folder = stand_in.BUILD / "quick"
    options = ["-DTFDML_DXIL=ON", "-DTFDML_WARNINGS_AS_ERRORS=ON", "-DCMAKE_BUILD_TYPE=None"]
    options += [f"-DPython_EXECUTABLE={sys.executable}"]
    subprocess.run(["cmake", "-GNinja", "-S", project.CHECKOUT, "-B", folder, *options], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "tfdml_d3d12"], check=True)


def prepare(wheel: Path) -> dict[str, str]:
    """The variables of a machine with one GPU, on which the plugin must choose its back end."""
    stand_in.build()
    folder = shaders.respell(stand_in.install(wheel), stand_in.HELPERS / "libdirectml.so")
    settings = {name: value for name, value in os.environ.items() if name.startswith("TF_")}
    settings.pop("TF_DIRECTML_ALLOW_SOFTWARE", None)
    return {**settings, "STAND_IN_ADAPTERS": _GPU, "STAND_IN_SHADERS": str(folder)}


def run_tests(machine: dict[str, str], arguments: Sequence[str]) -> bool:
    """Runs pytest twice, as tests/windows/passes.py describes, and says whether all passed."""
    pytest = ["-m", "pytest", "-p", "tests.windows.passes", "-o", f"testpaths={_TESTS}"]
    nothing = stand_in.BUILD / "no-directml"
    codes = set()
    for title, folder in (("on shaders alone", nothing), ("through the double", stand_in.HELPERS)):
        print(f"Testing {title}", flush=True)
        variables = {**machine, "TF_DIRECTML_PATH": str(folder)}
        codes.add(stand_in.run([stand_in.PYTHON, *pytest, *arguments], variables))
    # Arguments may select tests of one pass only.
    return codes - ({_NO_TESTS_SELECTED} if arguments else set()) == {0}


def main() -> None:
    parser = argparse.ArgumentParser(prog="nox -s wsl --", description=__doc__, allow_abbrev=False)
    wheels.add_reuse_option(parser)
    parser.add_argument("--wheel", type=Path, metavar="FILE", help="test this wheel")
    parser.add_argument(
        "--python", action="store_true", help="give the arguments to Python instead"
    )
    parser.add_argument(
        "--compile", action="store_true", help="only compile the back end, which needs no Wine"
    )
    options, arguments = parser.parse_known_args()
    if options.compile:
        return compile_only()
    machine = prepare(options.wheel or wheels.obtain("linux-64", options.reuse_wheels))
    if options.python:
        sys.exit(stand_in.run([stand_in.PYTHON, *arguments], machine))
    sys.exit(not run_tests(machine, arguments))


if __name__ == "__main__":
    project.run_task(main)
