"""Everything that a release consists of: built, checked, described and checksummed."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from tensorflow_directml.compat import table

from tools.packaging import channel, compat, generated, project, wheels
from tools.packaging.programs import run_program
from tools.packaging.project import HOST, TaskError
from tools.packaging.targets import targets

CHECKSUMS = "SHA256SUMS"
NOTES = "RELEASE_NOTES.md"


def build_all(source: Path, dist: Path, ready: Path | None = None) -> None:
    """`ready` is a folder of wheels that are taken as they are."""
    if HOST != "linux-64":
        raise TaskError("releases are made on Linux")
    version = project.version(source)
    if ready:
        _copy_wheels(ready, dist, version)
    built = {
        platform: wheels.obtain(platform, reuse=True, source=source, dist=dist)
        for platform in project.WHEEL_PLATFORMS
    }
    run_program("twine", "check", "--strict", built["win-64"])
    newest = targets()[f"pip-{table.RELEASES[-1].tensorflow}"]
    compat.check(newest, built[HOST])
    project.run(newest.python, "-I", "-m", "tensorflow_directml", "selftest")
    channel.build_channel(version, built, dist)
    # A release page has no folders.
    archive = dist / f"tensorflow_directml-{version}-channel"
    shutil.make_archive(str(archive), "zip", root_dir=dist, base_dir="channel")


def _copy_wheels(folder: Path, dist: Path, version: str) -> None:
    names = [project.wheel_name(version, platform) for platform in project.WHEEL_PLATFORMS]
    found = [name for name in names if (folder / name).is_file()]
    if not found:
        raise TaskError(f"{folder} has neither {' nor '.join(names)}")
    if project.wheel_name(version, HOST) in found:
        found.append(project.sdist_name(version))
        if not (folder / found[-1]).is_file():
            raise TaskError(f"{folder} lacks {found[-1]}, which the Linux wheel was built from")
    for name in found:
        shutil.copy(folder / name, dist)


def write_notes(dist: Path, version: str, changes: Sequence[str]) -> None:
    sections = [
        f"# tensorflow-directml {version}\n",
        "Download your system's wheel and run `pip install` on the file, or unzip the conda "
        "channel. The package of this name on PyPI is another project.\n",
        "## Changes\n",
        "".join(f"- {_as_markdown_text(change)}\n" for change in changes),
        "## Compatibility\n",
        generated.markdown_table(),
    ]
    (dist / NOTES).write_text("\n".join(sections), encoding="utf-8")


def _as_markdown_text(text: str) -> str:
    return "".join(f"\\{letter}" if letter in r"\`*_[]<>&#~|" else letter for letter in text)


def write_checksums(dist: Path) -> None:
    """In the format of `sha256sum --check`."""
    files = sorted(path for path in dist.rglob("*") if path.is_file() and path.name != CHECKSUMS)
    lines = [f"{_digest(path)}  {path.relative_to(dist).as_posix()}\n" for path in files]
    (dist / CHECKSUMS).write_text("".join(lines), encoding="utf-8")


def verified_files(dist: Path) -> list[Path]:
    """The files that the checksums list, none of which has changed."""
    if not (dist / CHECKSUMS).exists():
        raise TaskError(f"{dist / CHECKSUMS} is missing: run `nox -s release` first")
    files = []
    for line in (dist / CHECKSUMS).read_text(encoding="utf-8").splitlines():
        digest, _, name = line.partition("  ")
        if not (dist / name).is_file() or _digest(dist / name) != digest:
            raise TaskError(f"{dist / name} is missing, or has changed since the release")
        files.append(dist / name)
    return files


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
