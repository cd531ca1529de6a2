"""Everything that repeats the compatibility table agrees with it."""

import json
import re
import sys
from importlib import metadata

import pytest
import tomllib
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tensorflow_directml.compat import table

from tools.packaging import compat, generated
from tools.packaging.pins import pinned
from tools.packaging.project import CHECKOUT, HOST, WHEEL_PLATFORMS, TaskError
from tools.packaging.targets import named_pins


def read_toml(name):
    return tomllib.loads((CHECKOUT / name).read_text(encoding="utf-8"))


def test_generated_files_have_not_drifted():
    for path, text in generated.expected_files().items():
        assert path.read_text(encoding="utf-8") == text, f"{path.name}: run `nox -s table`"


def test_the_wheel_leaves_any_installed_tensorflow_cpu_alone():
    wanted, _ = map(Requirement, read_toml("pyproject.toml")["project"]["dependencies"])
    assert (wanted.name, wanted.marker) == ("tensorflow-cpu", None)
    assert all(f"{release.tensorflow}.0" in wanted.specifier for release in table.RELEASES)
    assert "2.9.3" not in wanted.specifier
    assert "2.99.0" in wanted.specifier, "an upper bound would downgrade people's environments"


def test_the_wheel_holds_back_only_a_numpy_that_no_tensorflow_takes():
    _, numpy = map(Requirement, read_toml("pyproject.toml")["project"]["dependencies"])
    assert (numpy.name, "2.6.0" in numpy.specifier) == ("numpy", False)
    assert all(pins.numpy in numpy.specifier for pins in table.PINS)
    assert not any("2.6.0" in release.numpy for release in table.RELEASES)


@pytest.mark.parametrize("pins", table.PINS, ids=lambda pins: f"{pins.source}-{pins.tensorflow}")
def test_pins_lie_within_their_release(pins):
    release = table.release_of(pins.tensorflow)
    assert pins.python in release.python
    assert pins.keras in release.keras
    assert pins.numpy in release.numpy


def test_every_minor_version_has_pins_and_each_source_is_in_order():
    minors = [release.tensorflow for release in table.RELEASES]
    assert list(table.newest_pins(table.PIP)) == minors
    assert list(table.newest_pins(table.CUDA)) == minors[minors.index("2.18") :]
    for source in (table.PIP, table.CUDA, table.CONDA):
        versions = [pins.tensorflow for pins in table.PINS if pins.source == source]
        assert versions == sorted(set(versions), key=table.numbers)


@pytest.mark.skipif(sys.platform != "linux", reason="Windows has only pip's tensorflow-cpu")
def test_the_compat_task_runs_every_row():
    assert tuple(named_pins().values()) == table.PINS
    assert named_pins()["cuda-2.19"].requirement == "tensorflow==2.19.1"
    assert named_pins()["pip-2.19.0"].requirement == "tensorflow-cpu==2.19.0"
    assert compat.default_names() == [*named_pins(), *compat.FRESH_INSTALLS]
    assert sum(name.startswith("wine-") for name in compat.checks()) == len(table.WINDOWS)


def test_the_development_environment_is_in_the_table():
    for platform in WHEEL_PLATFORMS:
        pins = pinned(platform)
        release = table.release_of(pins["tensorflow-cpu"])
        assert pins["tensorflow-cpu"] in table.WINDOWS
        assert pins["keras"] in release.keras
        assert pins["tf-keras"] in release.tf_keras
        assert pins["numpy"] in release.numpy
        assert pins["python"] in release.python


@pytest.mark.skipif(not (CHECKOUT / "pixi.lock").exists(), reason="pixi has not run here")
def test_every_package_of_the_development_environment_is_pinned():
    prefix, pins = CHECKOUT / ".pixi/envs/default", pinned(HOST)
    records = [json.loads(path.read_bytes()) for path in prefix.glob("conda-meta/*.json")]
    installed = {record["name"]: record["version"] for record in records}
    for folder in prefix.glob("[Ll]ib/**/site-packages"):
        for each in metadata.distributions(path=[str(folder)]):
            # The benchmarks add their peer with pip.
            if (each.read_text("INSTALLER") or "").startswith("uv"):
                installed[canonicalize_name(each.name)] = each.version
    del installed["tensorflow-directml"]
    assert installed == pins, "run `nox -s pins`"


def test_private_layouts_are_used_only_on_releases_that_run():
    source = (CHECKOUT / "plugin/tf/layouts/releases.cc").read_text(encoding="utf-8")
    lists = re.findall(r"constexpr OfRelease<\w+> \w+\[\] = (.*?);", source, re.DOTALL)
    windows, linux, cuda = (set(re.findall(r'"(2\.[\d.]+)"', each)) for each in lists)
    assert windows == {each for each in table.WINDOWS if each in table.Span("2.20", "2.22")}
    pip = {pins.tensorflow for pins in table.PINS if pins.source == table.PIP}
    assert linux == {each for each in pip if each in table.Span("2.19", "2.22")}
    assert cuda == {pins.tensorflow for pins in table.PINS if pins.source == table.CUDA}


PASSED = "TensorFlow 2.21.0\nok    dense (1 s) 9 dispatches, 4 readbacks\n"


def test_a_line_of_the_matrix_counts_what_passed():
    output = PASSED + "tensorflow-directml: XLA cannot compile it\nok    lstm (2 s) 3 readbacks\n"
    assert compat.summary(0, output) == "2 of 2  TensorFlow 2.21.0, 7 readbacks"


@pytest.mark.parametrize(
    ("status", "output", "problem"),
    [
        (1, PASSED + "FAIL  lstm\n", "1 of 2, without lstm"),
        (-11, PASSED, "status -11"),
        (0, "TensorFlow 2.21.0\n", "after 0 had passed"),
        (0, PASSED + "tensorflow-directml: the ctc shim does not fit\n", "ctc shim"),
    ],
)
def test_a_failure_a_crash_or_a_warning_fails_the_line(status, output, problem):
    with pytest.raises(TaskError, match=problem):
        compat.summary(status, output)
