"""Builds the sdist, and from it the wheel for this operating system, into dist/."""

import argparse
import os
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

from tools.packaging import project
from tools.packaging.programs import run_program
from tools.packaging.project import CHECKOUT, DIST, HOST, TaskError, run

# Always the same folder, so that ccache knows the files again.
_WORK = CHECKOUT / "build/package"


def build(source: Path = CHECKOUT, dist: Path = DIST, with_direct3d: bool = True) -> Path:
    """Returns the wheel. Building it from the sdist proves that the sdist lacks nothing."""
    version = project.version(source)
    shutil.rmtree(_WORK, ignore_errors=True)
    builder = (sys.executable, "-m", "build", "--no-isolation", "--outdir", _WORK)
    run(*builder, "--sdist", source)
    sdist = _WORK / project.sdist_name(version)
    with tarfile.open(sdist) as archive:
        archive.extractall(_WORK, filter="data")
    unpacked = (_WORK / sdist.name.removesuffix(".tar.gz")).rename(_WORK / "source")
    run(*builder, "--wheel", f"-Ccmake.define.TFDML_DXIL={with_direct3d:d}", unpacked)

    if HOST == "linux-64":
        (plain,) = _WORK.glob("*.whl")
        tag = project.WHEEL_PLATFORMS[HOST]
        run_program("auditwheel", "repair", "--plat", tag, "--only-plat", "-w", _WORK, plain)
    wheel = _WORK / project.wheel_name(version, HOST)
    check_wheel(wheel, HOST, with_direct3d)
    run_program("twine", "check", "--strict", sdist, wheel)

    dist.mkdir(parents=True, exist_ok=True)
    for artefact in (sdist, wheel):
        print("Built", shutil.copy(artefact, dist))
    return dist / wheel.name


def check_wheel(wheel: Path, platform: str, with_direct3d: bool = True) -> None:
    """TensorFlow loads whatever is in tensorflow-plugins, so the wheel has one library, there."""
    library = "tensorflow-plugins/" + ("tfdml.dll" if platform == "win-64" else "libtfdml.so")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if not name.endswith("/")}
        code = archive.read(library) if library in names else b""
    if os.fsencode(Path(sys.base_prefix, "lib")) in code:
        raise TaskError(f"{library} names a folder of the build environment")
    needed = {library, "tensorflow_directml.pth", "tensorflow_directml/_import_hook.py"}
    if missing := needed - names:
        raise TaskError(f"{wheel.name} lacks {', '.join(sorted(missing))}")
    for name in sorted(names - needed):
        folder = name.split("/")[0]
        if folder != "tensorflow_directml" and not folder.endswith(".dist-info"):
            raise TaskError(f"{wheel.name} should not hold {name}")
    compiler = {f"tensorflow_directml/dxcompiler{end}" for end in (".dll", "-licence.txt")}
    if platform == "win-64" and not compiler <= names:
        raise TaskError(f"{wheel.name} lacks the shader compiler or its licence")
    if with_direct3d and not all(mark in code for mark in (b"DXIL", b"SFI0", b"D3D12CreateDevice")):
        raise TaskError(f"{wheel.name} was built without Direct3D 12 or its shaders")


def can_compile_dxil() -> bool:
    if sys.platform == "win32":
        return True
    from tools.wine import rig

    return rig.is_usable()


def main() -> None:
    parser = argparse.ArgumentParser(prog="nox -s build --", description=__doc__)
    parser.add_argument(
        "--wsl", action="store_true", help="build the Wine rig for WSL's shaders, if it is missing"
    )
    with_direct3d = parser.parse_args().wsl or can_compile_dxil()
    if not with_direct3d:
        print(
            "Leaving out WSL's shaders, whose compiler needs the Wine rig: --wsl builds it, as root"
        )
    build(with_direct3d=with_direct3d)


if __name__ == "__main__":
    project.run_task(main)
