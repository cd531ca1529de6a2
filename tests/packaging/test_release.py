"""Releases of a scratch repository, whose artefacts take no time to build."""

import hashlib
import os

import pytest

from tools.packaging import project
from tools.packaging.project import TaskError
from tools.packaging.publish import files_to_upload
from tools.packaging.release import git, release


@pytest.fixture
def repository(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / "pyproject.toml").write_text('[project]\nversion = "0.9.0"\n')
    (tmp_path / ".gitignore").write_text("/build/\n/dist/\n")
    git(tmp_path, "init")
    git(tmp_path, "config", "user.name", "test")
    git(tmp_path, "config", "user.email", "test@example.invalid")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Begin")
    return tmp_path


def build(source, dist):
    (dist / project.sdist_name(project.version(source))).write_text("sdist")
    (dist / "channel").mkdir()
    (dist / "channel/repodata.json").write_text("{}")


def state(repository):
    return git(repository, "show-ref", "--head"), git(repository, "status", "--porcelain")


def test_a_release_sets_the_version_tags_and_checksums(repository):
    release(repository, "0.10.0", build)
    assert git(repository, "describe", "--dirty") == "v0.10.0"
    assert project.version(repository) == "0.10.0"
    sums = (repository / "dist/SHA256SUMS").read_text().splitlines()
    assert f"{hashlib.sha256(b'sdist').hexdigest()}  tensorflow_directml-0.10.0.tar.gz" in sums
    assert f"{hashlib.sha256(b'{}').hexdigest()}  channel/repodata.json" in sums


def test_notes_list_the_changes_since_the_last_release_as_text(repository):
    release(repository, "1.0.0", build)
    git(repository, "commit", "--allow-empty", "-m", "Mend <b> in __init__")
    release(repository, "1.0.1", build)
    notes = (repository / "dist/RELEASE_NOTES.md").read_text(encoding="utf-8")
    assert "## Changes\n\n- Mend \\<b\\> in \\_\\_init\\_\\_\n\n" in notes
    release(repository, "1.0.1", build, from_tag=True)
    assert (repository / "dist/RELEASE_NOTES.md").read_text(encoding="utf-8") == notes


def test_a_dry_run_leaves_artefacts_and_nothing_else(repository):
    before = state(repository)
    release(repository, "1.0.0", build, dry_run=True)
    assert (repository / "dist/tensorflow_directml-1.0.0.tar.gz").exists()
    assert state(repository) == before
    with pytest.raises(TaskError, match="not tagged"):
        files_to_upload(repository, repository / "dist", "1.0.0")


@pytest.mark.parametrize("version", ["1.0", "v1.0.0", "1.0.0rc1", "01.0.0", "1.0.0\n", "١.0.0", ""])
def test_a_malformed_version_is_refused(repository, version):
    with pytest.raises(TaskError, match=r"X\.Y\.Z"):
        release(repository, version, build)


def test_a_version_must_be_newer_than_the_project_and_every_tag(repository):
    with pytest.raises(TaskError, match=r"not newer than 0\.9\.0"):
        release(repository, "0.9.0", build)
    git(repository, "tag", "v0.12.0")
    with pytest.raises(TaskError, match=r"not newer than 0\.12\.0"):
        release(repository, "0.11.0", build)


@pytest.mark.parametrize("name", [".gitignore", "untracked"])
def test_a_dirty_tree_is_refused(repository, name):
    (repository / name).write_text("changed")
    with pytest.raises(TaskError, match=name):
        release(repository, "1.0.0", build, dry_run=True)


@pytest.mark.parametrize("step", ["build", "commit", "tag"])
def test_a_failed_release_changes_nothing(repository, step):
    def failing_build(source, dist):
        build(source, dist)
        if step == "build":
            raise TaskError("build failed")

    git(repository, "config", "gpg.program", "no-such-signer")
    git(repository, "config", f"{step}.gpgSign", "true")
    before = state(repository)
    with pytest.raises(TaskError, match=f"{step} failed"):
        release(repository, "1.0.0", failing_build)
    assert state(repository) == before
    assert not (repository / "dist").exists()


def test_edits_made_during_the_build_are_kept_and_not_released(repository):
    def slow_build(source, dist):
        (repository / "pyproject.toml").write_text("edited")

    with pytest.raises(TaskError, match=r"pyproject\.toml"):
        release(repository, "1.0.0", slow_build)
    assert (repository / "pyproject.toml").read_text() == "edited"
    assert not git(repository, "tag")


def test_only_unchanged_artefacts_are_published(repository):
    release(repository, "1.0.0", build)
    dist = repository / "dist"
    (dist / "stray.whl").write_text("")
    names = {path.name for path in files_to_upload(repository, dist, "1.0.0")}
    assert names == {"tensorflow_directml-1.0.0.tar.gz", "RELEASE_NOTES.md", "SHA256SUMS"}
    (dist / "tensorflow_directml-1.0.0.tar.gz").write_text("rebuilt")
    with pytest.raises(TaskError, match="has changed"):
        files_to_upload(repository, dist, "1.0.0")
