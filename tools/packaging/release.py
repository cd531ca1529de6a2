"""Builds and checks a release in dist/, then commits its version and tags it. Uploads nothing."""

import argparse
import functools
import re
import shutil
import subprocess
import tarfile
from collections.abc import Callable
from pathlib import Path

from tensorflow_directml.compat.table import numbers

from tools.packaging import artefacts, project
from tools.packaging.project import CHECKOUT, TaskError

_VERSION = re.compile(r"(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}")

#: Fills a folder (the second path) with the artefacts of a source tree (the first).
Builder = Callable[[Path, Path], None]


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", *arguments], cwd=repository, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise TaskError(f"git {arguments[0]} failed: {(done.stderr or done.stdout).strip()}")
    return done.stdout.rstrip()


def release(
    repository: Path, version: str, build: Builder, dry_run: bool = False, from_tag: bool = False
) -> None:
    """All the work is done on a copy, so a failure has next to nothing to undo."""
    if not _VERSION.fullmatch(version):
        raise TaskError(f"{version!r} is not a version of the form X.Y.Z, such as 0.1.0")
    _require_clean(repository)
    commit = git(repository, "rev-parse", "HEAD")
    if from_tag:
        require_tagged(repository, version)
    else:
        _require_newer(repository, version)
    tagging = not (dry_run or from_tag)
    if tagging:
        git(repository, "var", "GIT_COMMITTER_IDENT")  # Better to fail now than after the build.

    work = repository / "build/release"
    shutil.rmtree(work, ignore_errors=True)
    (work / "dist").mkdir(parents=True)
    git(repository, "archive", f"--output={work / 'source.tar'}", commit)
    with tarfile.open(work / "source.tar") as archive:
        archive.extractall(work / "source", filter="data")
    _set_version(work / "source", version)
    build(work / "source", work / "dist")
    artefacts.write_notes(work / "dist", version, _changes(repository, commit, version))
    artefacts.write_checksums(work / "dist")

    if tagging:
        _commit_and_tag(repository, commit, version)
    _move_contents(work / "dist", repository / "dist")
    print(f"Release {version} is in {repository / 'dist'}. Nothing was uploaded.")
    if tagging:
        print(f"To publish it: git push --atomic origin HEAD v{version}")


def require_tagged(repository: Path, version: str) -> None:
    if f"v{version}" not in git(repository, "tag", "--points-at", "HEAD").split():
        raise TaskError(f"this commit is not tagged v{version}")
    if (current := project.version(repository)) != version:
        raise TaskError(f"the tag is v{version}, but pyproject.toml says {current}")


def _require_clean(repository: Path) -> None:
    if changes := git(repository, "status", "--porcelain", "--untracked-files=normal"):
        raise TaskError(f"commit or remove these changes first:\n{changes}")


def _released(repository: Path, *filters: str) -> list[str]:
    tags = git(repository, "tag", "--list", "v*", *filters).split()
    return [tag[1:] for tag in tags if _VERSION.fullmatch(tag[1:])]


def _require_newer(repository: Path, version: str) -> None:
    latest = max([project.version(repository), *_released(repository)], key=numbers)
    if numbers(version) <= numbers(latest):
        raise TaskError(f"{version} is not newer than {latest}")


def _changes(repository: Path, commit: str, version: str) -> list[str]:
    earlier = [other for other in _released(repository, "--merged", commit) if other != version]
    span = f"v{max(earlier, key=numbers)}..{commit}" if earlier else commit
    subjects = git(repository, "log", "--no-merges", "--reverse", "--format=%s", span).splitlines()
    return [subject for subject in subjects if subject != f"Release {version}"]


def _set_version(source: Path, version: str) -> None:
    path = source / "pyproject.toml"
    line = f'version = "{version}"'.encode()
    path.write_bytes(re.sub(rb'(?m)^version = "[^"]*"', line, path.read_bytes(), count=1))
    if project.version(source) != version:
        raise TaskError(f"could not set the version in {path}")


def _commit_and_tag(repository: Path, commit: str, version: str) -> None:
    _require_clean(repository)
    if git(repository, "rev-parse", "HEAD") != commit:
        raise TaskError("the checkout moved to another commit during the build")
    try:
        _set_version(repository, version)
        git(repository, "commit", "-m", f"Release {version}", "pyproject.toml")
        git(repository, "tag", "-a", "-m", f"tensorflow-directml {version}", f"v{version}")
    except BaseException:
        git(repository, "reset", "--soft", commit)
        git(repository, "checkout", commit, "--", "pyproject.toml")
        raise


def _move_contents(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for path in source.iterdir():
        if path.is_dir():
            shutil.rmtree(target / path.name, ignore_errors=True)
        shutil.move(path, target / path.name)


def main() -> None:
    parser = argparse.ArgumentParser(prog="nox -s release --", description=__doc__)
    parser.add_argument("version", metavar="X.Y.Z")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dry-run", action="store_true", help="make no commit and no tag")
    mode.add_argument("--from-tag", action="store_true", help="rebuild the tag that is checked out")
    parser.add_argument(
        "--wheels", type=Path, metavar="FOLDER", help="take its wheels instead of building them"
    )
    options = parser.parse_args()
    build = functools.partial(artefacts.build_all, ready=options.wheels)
    release(CHECKOUT, options.version, build, options.dry_run, options.from_tag)


if __name__ == "__main__":
    project.run_task(main)
