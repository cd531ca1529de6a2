"""Packs the wheels as conda packages, tests them, and indexes them in dist/channel."""

import argparse
import os
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

from tools.packaging import project, wheels
from tools.packaging.programs import ONLY_CONDA_FORGE, run_program
from tools.packaging.project import CHECKOUT, DIST, HOST, TaskError

_RECIPE = CHECKOUT / "recipes/tensorflow-directml"


def build_channel(version: str, wheels: dict[str, Path], dist: Path, test: bool = True) -> None:
    """`wheels` has one for each platform wanted. Only this machine's packages can be tested."""
    # Not in the checkout: conda-build refuses a path with a space.
    with tempfile.TemporaryDirectory(prefix="tfdml-conda-") as temporary:
        work = Path(temporary)
        for platform, wheel in wheels.items():
            _unpack(wheel, work / platform)
            os.environ.update(TFDML_VERSION=version, TFDML_UNPACKED_WHEEL=str(work / platform))
            run_program(
                "conda-build",
                _RECIPE,
                *ONLY_CONDA_FORGE,
                "--no-anaconda-upload",
                f"--variant-config-files={_RECIPE / platform}.yaml",
                f"--croot={work / 'root'}",
                f"--output-folder={work / 'channel'}",
                *([] if test and platform == HOST else ["--no-test"]),
                log=CHECKOUT / f"build/logs/conda-{platform}.log",
            )
        # The old channel stays until the new one has passed its tests.
        shutil.rmtree(dist / "channel", ignore_errors=True)
        shutil.copytree(work / "channel", dist / "channel", ignore=shutil.ignore_patterns(".cache"))
    for package in sorted((dist / "channel").glob("*/*.conda")):
        print("Built", package)


def _unpack(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site-packages")
    # conda-forge's TensorFlow is not called tensorflow-cpu, and pip would install that over it.
    (metadata,) = folder.glob("site-packages/*.dist-info/METADATA")
    text = re.sub(rb"Requires-Dist: tensorflow-cpu.*\n", b"", metadata.read_bytes())
    metadata.write_bytes(text)
    shutil.copy(metadata.parent / "licenses/LICENSE", folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="nox -s conda --", description=__doc__)
    parser.add_argument(
        "--platform",
        action="append",
        choices=list(project.WHEEL_PLATFORMS),
        help="build only this platform's packages (default: all)",
    )
    parser.add_argument("--no-test", action="store_true", help="skip the recipe's training test")
    wheels.add_reuse_option(parser)
    options = parser.parse_args()
    if HOST != "linux-64":
        raise TaskError("the conda packages, those for Windows too, are built on Linux")
    platforms = options.platform or project.WHEEL_PLATFORMS
    built = {platform: wheels.obtain(platform, options.reuse_wheels) for platform in platforms}
    build_channel(project.version(), built, DIST, test=not options.no_test)


if __name__ == "__main__":
    project.run_task(main)
