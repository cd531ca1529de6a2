"""Uploads the release in dist/ to GitHub, as a draft. Its tag must have been pushed."""

import argparse
from pathlib import Path

from tools.packaging import artefacts, project
from tools.packaging.programs import run_program
from tools.packaging.project import CHECKOUT, DIST, TaskError
from tools.packaging.release import require_tagged


def files_to_upload(repository: Path, dist: Path, version: str) -> list[Path]:
    require_tagged(repository, version)
    files = [path for path in artefacts.verified_files(dist) if path.parent == dist]
    if dist / project.sdist_name(version) not in files:
        raise TaskError(
            f"{dist} holds another release: run `nox -s release -- {version} --from-tag`"
        )
    return [*files, dist / artefacts.CHECKSUMS]


def main() -> None:
    parser = argparse.ArgumentParser(prog="nox -s publish --", description=__doc__)
    parser.add_argument("version", metavar="X.Y.Z")
    version = parser.parse_args().version
    files = files_to_upload(CHECKOUT, DIST, version)
    options = ("--draft", "--verify-tag", f"--notes-file={DIST / artefacts.NOTES}")
    run_program("gh", "release", "create", f"v{version}", f"--title={version}", *options, *files)


if __name__ == "__main__":
    project.run_task(main)
