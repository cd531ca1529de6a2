"""`tensorflow-directml doctor`, and the processes that the commands start."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from tensorflow_directml._cli import diagnosis, doctor, main, privacy
from tensorflow_directml._cli.child import Job
from tensorflow_directml._cli.outcome import CommandError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="hides Vulkan's drivers")


@pytest.fixture
def break_tensorflow(tmp_path, monkeypatch):
    """Puts a module in TensorFlow's place, which also spares the tests its import."""

    def write(code):
        (tmp_path / "tensorflow.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    write("raise ImportError('no DLL in ' + __import__('os').path.expanduser('~/lib'))")
    return write


def examine(capsys, status):
    assert main(["doctor", "--json"]) == status
    return json.loads(capsys.readouterr().out)


def cure_for(report, cause):
    (cure,) = [each["cure"] for each in report["problems"] if cause in each["problem"]]
    return cure


def test_a_healthy_installation(capsys):
    report = examine(capsys, 0)
    assert report["problems"] == []
    assert {"python", "tensorflow-directml", "keras"} <= set(report["versions"])
    (first,) = [adapter for adapter in report["adapters"] if adapter["device"] == 0]
    assert doctor.render(report).endswith(f"TensorFlow runs on GPU:0, {first['name']}.")


@pytest.mark.parametrize("policy", ["auto", "0"])
@linux_only
def test_matrix_units_are_reported(capsys, monkeypatch, break_tensorflow, policy):
    monkeypatch.delenv("TFDML_TEST_FEATURES", raising=False)
    monkeypatch.setenv("TF_DIRECTML_MATRIX_UNITS", policy)
    report = examine(capsys, 1)
    [units] = report["matrix_units"]
    shapes = report["adapters"][0]["features"]["matrix_shapes"]
    assert {"8x8x8 float16" in shapes, units["present"], units["in_use"]} == {policy == "auto"}
    assert f"GPU:0  {units['state']}" in doctor.render(report)


def test_a_broken_import_is_named_without_the_home_folder(capsys, break_tensorflow):
    report = examine(capsys, 1)
    assert "pip install" in cure_for(report, "ImportError: no DLL in ~")
    assert report["adapters"]
    assert str(Path.home()) not in doctor.render(report)


def test_a_crash_does_not_take_the_doctor_with_it(capsys, break_tensorflow):
    break_tensorflow("import os; os.abort()")
    assert cure_for(examine(capsys, 1), "`import tensorflow` fails: the process")


@linux_only
def test_a_driver_that_crashes_is_named(capsys, monkeypatch, tmp_path, break_tensorflow):
    source = "void abort(void); __attribute__((constructor)) static void start(void) { abort(); }"
    command = [os.environ.get("CC", "cc"), "-shared", "-xc", "-", "-o", tmp_path / "bad.so"]
    subprocess.run(command, input=source, text=True, check=True)
    driver = {"library_path": "./bad.so", "api_version": "1.3.0"}
    (tmp_path / "bad.json").write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    monkeypatch.setenv("VK_ADD_DRIVER_FILES", str(tmp_path / "bad.json"), prepend=os.pathsep)
    cure = cure_for(examine(capsys, 1), "the Vulkan driver of bad.json fails")
    assert cure.endswith("export VK_LOADER_DRIVERS_DISABLE=bad.json")


def test_what_an_uninstall_leaves_is_not_blamed_on_the_driver(capsys, break_tensorflow):
    break_tensorflow("")
    assert "pip install" in cure_for(examine(capsys, 1), "not a whole TensorFlow")


def test_a_hang_is_given_up_on(break_tensorflow):
    break_tensorflow("import time; time.sleep(600)")
    with pytest.raises(CommandError, match="no answer in 1 seconds"):
        Job("probes.tensorflow", timeout=1).result()


@pytest.mark.parametrize(
    ("name", "value", "cause", "cure"),
    [
        ("DML_VISIBLE_DEVICES", "-1", "hides every adapter", "DML_VISIBLE_DEVICES"),
        ("TF_DIRECTML_FALLBACK", "wran", "allow, warn or error", "TF_DIRECTML_FALLBACK"),
        ("TF_DIRECTML_ALOW_SOFTWARE", "1", "no such setting", "to TF_DIRECTML_ALLOW_SOFTWARE"),
        ("DML_VISIBLE_DEVICE", "0", "no such setting", "to DML_VISIBLE_DEVICES"),
        ("TF_DIRECTML_KERNEL_CACHE_SIZE", "9", "no such setting", "TF_DIRECTML_KERNEL_CACHE_SIZE"),
        pytest.param("VK_DRIVER_FILES", os.devnull, "no adapter", "apt install", marks=linux_only),
    ],
)
def test_each_cause_has_its_cure(capsys, monkeypatch, break_tensorflow, name, value, cause, cure):
    monkeypatch.setenv(name, value)
    assert cure in cure_for(examine(capsys, 1), cause)


def test_a_gpu_that_cannot_be_used_is_not_blamed_on_a_variable():
    old = {"name": "Old", "kind": "discrete", "index": 0, "device": None, "hidden": "no int64"}
    library = {"library": True, "adapters": [old], "failure": ""}
    [problem] = diagnosis._adapter_problems(library, {})
    assert problem.cause == "Old is hidden: no int64"


def test_other_programs_variables_are_not_shown():
    environment = {"DML_API_TOKEN": "secret", "TF_TOKEN": "secret", "dml_visible_devices": "0"}
    assert diagnosis.relevant_variables(environment) == {"dml_visible_devices": "0"}


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")
    assert [name for name in diagnosis.SETTINGS if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        (r"C:\Users\Zoë Smith\AppData\x.dll", r"C:\Users\<user>\AppData\x.dll"),
        (r"'c:\\users\\zoe\\x.dll'", r"'c:\\users\\<user>\\x.dll'"),
        ("/mnt/c/Users/zoe/a and /home/zoe", "/mnt/c/Users/<user>/a and /home/<user>"),
        ("/scratch/gpu/lib, on /GPU:0, a gpu", "/scratch/<user>/lib, on /GPU:0, a gpu"),
        (os.path.join(sys.prefix, "lib"), os.path.join("<environment>", "lib")),
    ],
)
def test_names_are_taken_out_of_paths(monkeypatch, text, redacted):
    monkeypatch.setenv("LOGNAME", "gpu")
    assert privacy.redact({"problems": [text, 3]}) == {"problems": [redacted, 3]}
