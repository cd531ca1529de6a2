"""Everything that repeats the compatibility table agrees with it."""

import re

import pytest
import tomllib
from packaging.requirements import Requirement
from tensorflow_directml.compat import table, version_check

from tools.packaging import generated
from tools.packaging.project import CHECKOUT


def read_toml(name):
    return tomllib.loads((CHECKOUT / name).read_text(encoding="utf-8"))


def test_generated_files_have_not_drifted():
    for path, text in generated.expected_files().items():
        assert path.read_text(encoding="utf-8") == text, f"{path.name}: run `nox -s table`"


@pytest.mark.parametrize(
    ("platform", "source"), [("linux", table.PIP_LINUX), ("win32", table.PIP_WINDOWS)]
)
def test_the_wheel_admits_exactly_the_tensorflows_that_work(platform, source):
    requirements = map(Requirement, read_toml("pyproject.toml")["project"]["dependencies"])
    (wanted,) = [each for each in requirements if each.marker.evaluate({"sys_platform": platform})]
    for release in table.RELEASES:
        assert (f"{release.tensorflow}.1" in wanted.specifier) == (source in release.works)
    assert "2.9.3" not in wanted.specifier
    assert "2.99.0" in wanted.specifier, "an upper bound would downgrade people's environments"


@pytest.mark.parametrize("pins", table.PINS, ids=lambda pins: f"{pins.installer}-{pins.tensorflow}")
def test_pins_lie_within_their_release(pins):
    release = table.release_of(pins.tensorflow)
    assert pins.python in release.python
    assert pins.keras in release.keras
    assert pins.numpy in release.numpy


def test_every_tensorflow_that_works_has_pins():
    pinned = {(pins.installer, table.release_of(pins.tensorflow)) for pins in table.PINS}
    for release in table.RELEASES:
        assert (("conda", release) in pinned) == (table.CONDA_LINUX in release.works)
        assert ("pip", release) in pinned or not release.works


def test_the_development_environment_is_in_the_table():
    pixi = read_toml("pixi.toml")
    pins = {name: str(pin).lstrip("=") for name, pin in pixi["pypi-dependencies"].items()}
    release = table.release_of(pins["tensorflow-cpu"])
    assert table.PIP_LINUX in release.works
    assert pins["keras"] in release.keras
    assert pins["tf-keras"] in release.tf_keras
    assert pixi["dependencies"]["python"] in release.python


def test_the_librarys_refusals_recommend_a_tensorflow_that_works():
    source = (CHECKOUT / "plugin/tf/host_check.cc").read_text(encoding="utf-8")
    (version,) = set(re.findall(r"tensorflow-cpu>=([\d.]+)", source))
    later = table.RELEASES[table.RELEASES.index(table.release_of(version)) :]
    assert all({table.PIP_LINUX, table.PIP_WINDOWS} <= set(release.works) for release in later)


def mismatches(uses_tf_keras=False, **installed):
    def version_of(name):
        return installed.get(name.replace("-", "_"))

    return [str(problem) for problem in version_check.mismatches(version_of, uses_tf_keras)]


def test_matching_versions_go_unmentioned():
    for pins in table.PINS:
        assert not mismatches(tensorflow_cpu=pins.tensorflow, keras=pins.keras, numpy=pins.numpy)
    assert not mismatches(tensorflow="2.18.0", tensorflow_intel="2.18.0", keras="3.9.0.dev2025")
    assert not mismatches(tensorflow_cpu="2.99.0", keras="2.10.0")
    assert not mismatches(keras="3.16.0")


@pytest.mark.parametrize(
    ("installed", "cause", "cure"),
    [
        ({"tensorflow_cpu": "2.15.1", "keras": "3.3.0"}, "keras 3.3.0", '"keras>=2.15,<2.16"'),
        ({"tensorflow": "2.22.0rc1", "keras": "3.9.2"}, "keras 3.9.2", '"keras>=3.12"'),
        ({"tensorflow_cpu": "2.10.1", "numpy": "2.0.0"}, "numpy 2.0.0", '"numpy>=1.20,<2"'),
        ({"tensorflow_cpu": "2.22.0", "tensorflow": "2.18.0"}, "overwritten", "pip uninstall"),
    ],
)
def test_a_mismatch_is_named_with_its_cure(installed, cause, cure):
    (message,) = mismatches(**installed)
    assert cause in message
    assert cure in message


def test_tf_keras_matters_only_to_those_who_import_it():
    installed = {"tensorflow_cpu": "2.22.0", "tf_keras": "2.18.0"}
    assert not mismatches(**installed)
    (message,) = mismatches(uses_tf_keras=True, **installed)
    assert 'pip install --no-deps "tf-keras>=2.22,<2.23"' in message
