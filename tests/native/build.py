"""Builds the native tests beside the editable install, whose compiled core they link to."""

import functools
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@functools.cache
def built(target):
    """The folder that holds `target`, now up to date."""
    import fcntl

    folder = next(ROOT.glob("build/py3-none-linux*"), ROOT / "build" / "native")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "native.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Against pytest's other workers.
        run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DTFDML_NATIVE_TESTS=ON")
        run("cmake", "--build", folder, "--target", target)
    return folder / "tests" / "native"
