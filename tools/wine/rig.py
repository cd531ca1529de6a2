"""Builds the rig in the user's cache folder, a part at a time, and runs commands in it.

As a program, it is the rig's Python:
`python -m tools.wine.rig [--tensorflow=X.Y.Z] SCRIPT...`.
"""

import contextlib
import fcntl
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from tools.packaging import pins
from tools.wine import windows_python
from tools.wine.mingw import CHECKOUT

_HERE = Path(__file__).resolve().parent
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve()
_AS_ROOT = ["sudo"] if os.geteuid() else []

RIG = _CACHE / "tensorflow-directml/wine"
DXC = RIG / "dxc/dxcompiler.dll"
# Each release of tensorflow-cpu has a Python of its own. This is the one that the tests use.
TENSORFLOW = pins.pinned()["tensorflow-cpu"]


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def run_python(
    arguments: Sequence[str], environment: Mapping[str, str], tensorflow: str = TENSORFLOW
) -> int:
    """Runs Windows Python in the checkout. Whatever it starts ends with it."""
    settings = {name: value for name, value in os.environ.items() if name.startswith("TF_")}
    variables = [f"{name}={value}" for name, value in {**settings, **environment}.items()]
    # Wine's DXGI needs a screen. Windows Python needs its standard streams to be pipes or files.
    wine = ["sh", "-c", 'wine "$@"; code=$?; wineserver --kill; exit $code', "sh"]
    command = _inside(
        "env", *variables, "xvfb-run", "-f", "/tmp/xauth", *wine, _python(tensorflow) / "python.exe"
    )
    with subprocess.Popen(
        [*command, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdout
        while text := os.read(process.stdout.fileno(), 65536):
            sys.stdout.buffer.write(text)
            sys.stdout.flush()
    return process.returncode


def prepare(tensorflow: str = TENSORFLOW) -> None:
    """Builds whichever parts are missing or out of date."""
    with _locked("building"):
        _prepare_python(tensorflow)
        _prepare_wine()


def is_usable() -> bool:
    """Whether it has been built, and can be entered without a password."""
    as_root = ["sh", "-c", "sudo -n true" if _AS_ROOT else "true"]
    return (RIG / "prefix.built").exists() and not subprocess.run(
        as_root, capture_output=True
    ).returncode


def headers() -> dict[str, str]:
    """Those of the Windows SDK that mingw lacks."""
    prepare()
    return {"DirectML.h": (RIG / "debian/usr/include/directx/DirectML.h").read_text()}


@contextlib.contextmanager
def installed(wheel: Path, tensorflow: str = TENSORFLOW) -> Iterator[None]:
    """Puts the wheel beside TensorFlow, and keeps other checkouts from replacing it."""
    prepare(tensorflow)
    with _locked("testing"):
        windows_python.install_wheel(_python(tensorflow), wheel)
        yield


@contextlib.contextmanager
def _locked(purpose: str) -> Iterator[None]:
    RIG.mkdir(parents=True, exist_ok=True)
    with (RIG / f"{purpose}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _python(tensorflow: str) -> Path:
    return RIG / f"python-{tensorflow}"


def _prepare_python(tensorflow: str) -> None:
    folder, slangpy = _python(tensorflow), pins.requirement("slangpy")
    tf_keras = f"tf-keras=={tensorflow.rpartition('.')[0]}.*"
    packages = [f"tensorflow-cpu=={tensorflow}", "colorama"]
    packages += map(pins.requirement, ("keras", "numpy", "pytest", "hypothesis", "scikit-learn"))

    def python() -> None:
        windows_python.install_python(folder)
        windows_python.install_packages(folder, packages, tf_keras)

    _part(folder.name, [windows_python.__file__, *packages, tf_keras], python)
    _part("dxc", [slangpy], lambda: windows_python.install_dxc(DXC.parent, slangpy))


def _prepare_wine() -> None:
    script = _HERE / "debian.sh"
    sources = [*sorted(_HERE.glob("*.c")), _HERE / "d3d12.spec"]

    def debian() -> None:
        subprocess.run([*_AS_ROOT, "sh", str(script), str(RIG / "debian")], check=True)

    def prefix() -> None:
        (RIG / "home").mkdir(exist_ok=True)
        subprocess.run(_inside("sh", "-ec", "wineboot --init; wineserver --wait"), check=True)
        library = RIG / "prefix/drive_c/windows/system32/d3d12.dll"
        options = [
            "-m64",
            "-shared",
            "-O2",
            "-Wall",
            "-I/usr/include/vkd3d",
            "-lvkd3d",
            "-ldxgi",
            "-lole32",
        ]
        subprocess.run(_inside("winegcc", *sources, *options, "-o", library), check=True)
        library.with_suffix(".dll.so").replace(library)

    _part("debian", [script], debian)
    _part("prefix", [script, _HERE / "patch.h", *sources], prefix)


def _part(name: str, inputs: list[str | Path], build: Callable[[], None]) -> None:
    """Builds the folder `name` afresh unless it was last built, to the end, from these inputs."""
    contents = [Path(item).read_text() if Path(item).is_absolute() else item for item in inputs]
    digest = hashlib.sha256(repr(contents).encode()).hexdigest()
    stamp = RIG / f"{name}.built"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Building {RIG / name}", flush=True)
    stamp.unlink(missing_ok=True)
    subprocess.run([*_AS_ROOT, "rm", "-rf", "--one-file-system", str(RIG / name)], check=True)
    build()
    stamp.write_text(digest)


def _inside(*command: str | Path) -> list[str]:
    unshare = ["unshare", "--mount", "--net", "--pid", "--kill-child"]
    enter = ["sh", _HERE / "enter.sh", RIG, CHECKOUT, f"{os.getuid()}:{os.getgid()}"]
    return [str(word) for word in (*_AS_ROOT, *unshare, *enter, *command)]


if __name__ == "__main__":
    words, release = sys.argv[1:], TENSORFLOW
    if words and words[0].startswith("--tensorflow="):
        release = words.pop(0).partition("=")[2]
    prepare(release)
    sys.exit(run_python(words, {}, release))
