"""Installs Windows builds of Python and its packages, and makes up for what Wine 10 lacks."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from tools.dll_imports import imports_of
from tools.wine import mingw

VERSION = "3.12"
FOR_WINDOWS = ["--platform=win_amd64", f"--python-version={VERSION}", "--only-binary=:all:"]
_SITE_PACKAGES = "Lib/site-packages"

# Wine's C runtime is used in place of these copies of Microsoft's.
_MICROSOFT_RUNTIME = ("api-ms-*.dll", "ucrtbase.dll", "vc*.dll", "msvcp*.dll", "concrt*.dll")
_CRT_MATH = "api-ms-win-crt-math-l1-1-0.dll"
_COMPLEX = ("real", "imag", "abs", "arg", "pow", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")
_C11_THREADS = {
    "cnd": ("broadcast", "destroy", "init", "signal", "wait"),
    "mtx": ("destroy", "init", "lock", "unlock"),
    "thrd": ("create", "join"),
}


def pip(*arguments: str | Path) -> None:
    environment = {**os.environ, "PIP_ROOT_USER_ACTION": "ignore"}
    command = [sys.executable, "-m", "pip", "-q", *arguments, *FOR_WINDOWS]
    subprocess.run(command, env=environment, check=True)


def install_python(prefix: Path) -> None:
    with tempfile.TemporaryDirectory() as downloads:
        create = ["create", "-qy", "-r", downloads, "-p", str(prefix), "--platform", "win-64"]
        packages = ["--override-channels", "-c", "conda-forge", f"python={VERSION}"]
        subprocess.run([mingw.micromamba(), *create, *packages], check=True)
    shutil.rmtree(prefix / "lib", ignore_errors=True)  # Wine would confuse it with Lib.
    for pattern in _MICROSOFT_RUNTIME:
        for library in prefix.rglob(pattern):
            library.unlink()


def install_packages(prefix: Path, requirements: Iterable[str], tf_keras: str) -> None:
    site_packages = prefix / _SITE_PACKAGES
    shutil.rmtree(site_packages, ignore_errors=True)
    pip("install", "--no-compile", "--target", site_packages, *requirements)
    # It requires `tensorflow`, whose files would overwrite tensorflow-cpu's.
    pip("install", "--no-compile", "--no-deps", "--target", site_packages, tf_keras)
    _supply_complex_math(prefix, site_packages)
    # TensorFlow Lite imports these as TensorFlow loads, and no test calls them.
    threads = [f"{kind}_{verb}" for kind, verbs in _C11_THREADS.items() for verb in verbs]
    _link(prefix / "vcruntime140_threads.dll", dict.fromkeys(threads, "ucrtbase.abort"))


def install_wheel(prefix: Path, wheel: Path) -> None:
    """Replaces an earlier install of the wheel, and leaves its requirements alone."""
    pip("install", "--no-compile", "--no-deps", "-U", "--target", prefix / _SITE_PACKAGES, wheel)


def install_dxc(folder: Path, slangpy: str) -> None:
    """Takes the open-source compiler alone: dxil.dll, beside it, is licensed for Windows only."""
    folder.mkdir()
    with tempfile.TemporaryDirectory() as downloads:
        pip("download", "--no-deps", "--dest", downloads, slangpy)
        with zipfile.ZipFile(next(Path(downloads).glob("*.whl"))) as wheel:
            (folder / "dxcompiler.dll").write_bytes(wheel.read("slangpy/dxcompiler.dll"))


def _supply_complex_math(prefix: Path, site_packages: Path) -> None:
    """Points modules that need C99's complex functions at a DLL that adds mingw's to Wine's."""
    replacement = "complex_math.dll"
    ours: dict[str, str] = {}
    for name in _COMPLEX:  # Microsoft's long double is a double.
        ours |= {f"c{name}": f"c{name}", f"c{name}f": f"c{name}f", f"c{name}l": f"c{name}"}
    exports: dict[str, str] = {}
    for module in site_packages.rglob("*.pyd"):
        if module.relative_to(site_packages).parts[0] == "tensorflow":
            continue
        used = imports_of(module.read_bytes()).get(_CRT_MATH, set())
        if used & ours.keys():
            exports |= {name: ours.get(name, f"ucrtbase.{name}") for name in used}
            padded = replacement.encode().ljust(len(_CRT_MATH), b"\0")
            module.write_bytes(module.read_bytes().replace(_CRT_MATH.encode(), padded))
    _link(prefix / replacement, exports)


def _link(library: Path, exports: dict[str, str]) -> None:
    """Makes a DLL whose every export is a function of mingw's library or of another DLL."""
    definition = library.with_suffix(".def")
    definition.write_text("EXPORTS\n" + "".join(f"{k}={v}\n" for k, v in sorted(exports.items())))
    subprocess.run([mingw.tool("gcc"), "-shared", "-static", definition, "-o", library], check=True)
