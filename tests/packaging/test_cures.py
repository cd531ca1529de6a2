"""Packages that do not go together: what the import and `doctor` say, and the one cure."""

import platform
import sys

import pytest
from tensorflow_directml._cli import doctor
from tensorflow_directml.compat import table, version_check

from tools.packaging.project import CHECKOUT

REFUSAL = "TensorFlow 2.22.9 is a CUDA build that has not been tested"
ADVICE = ". `tensorflow-directml doctor` gives the cure"
CUDA_WORKS = "CUDA works here, so the GPU is left to TensorFlow's own kernels"


@pytest.fixture(autouse=True)
def pips_packages_on_linux(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.delenv("DML_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(platform, "python_version", lambda: "3.12.0")
    monkeypatch.setattr(version_check, "_is_from_conda", lambda name: False)


def versions(**installed):
    return {name.replace("_", "-"): version for name, version in installed.items()}


def mismatches(uses_tf_keras=False, **installed):
    return list(map(str, version_check.mismatches(versions(**installed).get, uses_tf_keras)))


def cure(**installed):
    return version_check.reinstall_tensorflow(versions(**installed).get)


def test_matching_versions_go_unmentioned():
    for pins in table.PINS:
        assert not mismatches(tensorflow_cpu=pins.tensorflow, keras=pins.keras, numpy=pins.numpy)
    assert not mismatches(tensorflow="2.18.0", tensorflow_intel="2.18.0", keras="3.9.0.dev2025")
    assert not mismatches(tensorflow="2.22.1", tensorflow_cpu="2.22.1", keras="3.16.0")
    assert not mismatches(tensorflow_cpu="2.99.0", keras="2.10.0")
    assert not mismatches(keras="3.16.0")


@pytest.mark.parametrize(
    ("installed", "cause", "cure"),
    [
        ({"tensorflow_cpu": "2.15.1", "keras": "3.3.0"}, "keras 3.3.0", '"keras>=2.15,<2.16"'),
        ({"tensorflow": "2.22.0rc1", "keras": "3.9.2"}, "keras 3.9.2", '"keras>=3.12"'),
        ({"tensorflow_cpu": "2.10.1", "numpy": "2.0.0"}, "numpy 2.0.0", '"numpy>=1.20,<2"'),
        ({"tensorflow_cpu": "2.22.1", "numpy": "2.6.0"}, "numpy 2.6.0", '"numpy>=1.26,<2.6"'),
        ({"tensorflow_cpu": "2.17.1", "keras": "3.16.0"}, "keras 3.16.0", '"keras>=3.2,<3.16"'),
        (
            {"tensorflow_cpu": "2.20.0", "keras": "3.16.0", "numpy": "1.26.4"},
            "keras 3.16.0 is too new for numpy 1.26.4",
            '"keras>=3.10,<3.16"',
        ),
        ({"tensorflow_cpu": "2.22.0", "tensorflow": "2.18.0"}, "overwritten", "pip uninstall"),
        ({"tensorflow_cpu": "2.22.0", "tf_nightly": "2.23.0.dev1"}, "overwritten", "tf-nightly,"),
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


@pytest.mark.parametrize(
    ("installed", "wanted"),
    [
        ({"tensorflow": "2.20.0", "tensorflow_cpu": "2.22.1"}, "tensorflow==2.20.0"),
        ({"tensorflow": "2.21.0rc0"}, "tensorflow==2.21.0"),
        ({"tensorflow": "2.17.0"}, "tensorflow-cpu==2.17.1"),
        ({"tensorflow_cpu": "2.21.9"}, "tensorflow-cpu==2.21.0"),
        ({"tensorflow": "2.99.0"}, list(table.newest_pins(table.CUDA).values())[-1].requirement),
    ],
)
def test_the_cure_removes_every_tensorflow_and_installs_the_nearest_tested(installed, wanted):
    names = " ".join(versions(**installed))
    release = table.release_of(wanted.partition("==")[2])
    assert cure(**installed) == (
        f"pip uninstall -y {names}, then "
        f'pip install "{wanted}" "keras{release.keras}" "numpy{release.numpy}"'
    )


def test_the_cure_suits_the_python_the_system_and_the_installer(monkeypatch):
    monkeypatch.setattr(platform, "python_version", lambda: "3.9.2")
    assert '"tensorflow-cpu==2.20.0"' in cure(tensorflow_cpu="2.9.0")
    monkeypatch.setattr(sys, "platform", "win32")
    assert '"tensorflow-cpu==2.20.0"' in cure(tensorflow="2.20.0")
    monkeypatch.setattr(version_check, "_is_from_conda", lambda name: True)
    commands = cure(tensorflow="2.18.0", tensorflow_cpu="2.22.1")
    assert commands.startswith("pip uninstall -y tensorflow-cpu, then conda install")
    assert '"tensorflow=2.18.0=cpu_*"' in commands


@pytest.fixture
def examine(monkeypatch):
    """Runs `doctor` on these packages, with probes that find one adapter and this state."""

    def run(installed, **state):
        state = {"loaded": True, "problem": "", "left_to_cuda": False, **state}
        library = {"library": True, "adapters": [], "state": {"problem": "no Vulkan driver"}}
        if not state["left_to_cuda"]:
            library = {"library": True, "adapters": [{"device": 0}], "state": {"problem": ""}}
        works = not state["problem"] and not state["left_to_cuda"]
        tensorflow = {"imported": True, "state": state, "computed": works}
        probes = {"library": library, "tensorflow": tensorflow}
        monkeypatch.setattr(
            doctor, "_probe", lambda n: {"failure": "", "messages": [], **probes[n]}
        )
        monkeypatch.setattr(doctor, "_package_versions", lambda: installed)
        monkeypatch.setattr(doctor, "_describe", lambda adapter: [])
        for adapter in library["adapters"]:
            adapter["name"] = "a card"
        return doctor.run(None)

    return run


def test_two_builds_of_one_release_that_work_get_a_note_and_no_more(examine):
    outcome = examine(versions(tensorflow="2.22.1", tensorflow_cpu="2.22.1"))
    assert outcome.succeeded
    assert outcome.data["problems"] == []
    (note,) = outcome.data["notes"]
    assert note.startswith("tensorflow 2.22.1 and tensorflow-cpu 2.22.1 have overwritten")
    assert note in outcome.text


def test_windows_empty_packages_are_not_a_second_tensorflow(examine):
    report = examine(versions(tensorflow_cpu="2.15.1", tensorflow_intel="2.15.1")).data
    assert report["problems"] == report["notes"] == []


@pytest.mark.parametrize("other", ["2.22.9", "2.18.1"])
def test_a_refusal_and_an_overlap_have_the_same_cure(examine, other):
    installed = versions(tensorflow="2.22.9", tensorflow_cpu=other)
    outcome = examine(installed, problem=REFUSAL + ADVICE)
    overlap, refusal = outcome.data["problems"]
    assert "overwritten" in overlap["problem"]
    assert refusal["problem"] == REFUSAL
    assert overlap["cure"] == refusal["cure"] == cure(**installed)
    assert all(message.endswith(refusal["cure"]) for message in mismatches(**installed))
    assert not outcome.succeeded
    assert outcome.data["notes"] == []


def test_the_library_leaves_the_cure_to_doctor():
    sources = (CHECKOUT / "plugin/tf").rglob("*.cc")
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    assert ADVICE in text
    assert "pip install" not in text


def test_standing_aside_for_cuda_is_no_fault(examine):
    said = f"{CUDA_WORKS}. Set DML_VISIBLE_DEVICES=0 to use the plugin instead"
    outcome = examine(versions(tensorflow="2.22.1"), left_to_cuda=True, problem=said)
    assert outcome.succeeded
    assert outcome.data["left_to_cuda"]
    assert outcome.data["problems"] == []
    assert "DML_VISIBLE_DEVICES=0" in outcome.text
    assert outcome.text.endswith("its own CUDA GPUs.")


def test_who_asks_for_the_plugin_beside_cuda_learns_why_it_cannot_run(examine, monkeypatch):
    monkeypatch.setenv("DML_VISIBLE_DEVICES", "0")
    said = f"{CUDA_WORKS}, as {REFUSAL}{ADVICE}"
    outcome = examine(versions(tensorflow="2.22.9"), left_to_cuda=True, problem=said)
    refusal, driver = outcome.data["problems"]
    assert refusal["cure"] == cure(tensorflow="2.22.9")
    assert "no Vulkan driver" in driver["problem"]
