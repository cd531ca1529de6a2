"""What can be checked of WSL on plain Linux. `nox -s wsl` checks the rest."""

import sys
from pathlib import Path

import pytest
from tensorflow_directml._cli import wsl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="WSL is Linux")

WSL_2 = "6.6.87.2-microsoft-standard-WSL2"
PARTS = ("dev/dxg", "usr/lib/wsl/lib/libd3d12.so", "usr/lib/wsl/lib/libdxcore.so")
LAVAPIPE = {"adapters": [{"kind": "software", "hidden": ""}]}


@pytest.fixture
def system(tmp_path, monkeypatch):
    def make(kernel, *files):
        for name in ("proc/sys/kernel/osrelease", *files):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(kernel + "\n")

    monkeypatch.setattr(wsl, "ROOT", tmp_path)
    return make


@pytest.mark.parametrize(
    ("kernel", "files", "suffix"),
    [
        ("6.8.0-1021-azure", [".dockerenv"], ""),
        ("4.4.0-19041-Microsoft", [], " (WSL 1)"),
        ("4.19.104-microsoft-standard", [], " (WSL 2)"),
        ("6.12.0-custom", ["dev/dxg"], " (WSL 2)"),
        (WSL_2, [".dockerenv"], " (WSL 2, in a container)"),
    ],
)
def test_wsl_is_recognised(system, kernel, files, suffix):
    system(kernel, *files)
    assert wsl.describe("Linux") == "Linux" + suffix
    assert bool(wsl.problems(LAVAPIPE, {})) == bool(suffix)


def test_a_gpu_on_any_back_end_is_no_problem(system):
    system(WSL_2)
    assert wsl.problems({"adapters": [{"kind": "discrete", "hidden": ""}]}, {}) == []


def test_a_build_without_direct3d_is_told_how_to_get_it(system, monkeypatch):
    system(WSL_2, *PARTS)
    reason = "this build of the plugin has no Direct3D 12"
    assert reason in (Path(__file__).parents[2] / "plugin/hal/backends.cc").read_text()
    monkeypatch.setattr(
        wsl, "_ask_direct3d", lambda: {"adapters": [], "state": {"problem": reason}}
    )
    [problem] = wsl.problems(LAVAPIPE, {})
    assert "nox -s build" in problem.cure


@pytest.mark.skipif(Path("/dev/dxg").exists(), reason="this is WSL")
def test_plain_linux_stays_on_vulkan_when_asked_for_direct3d(run_python):
    code = "import tensorflow_directml; print(tensorflow_directml.adapters()[0].backend)"
    done = run_python(code, TF_DIRECTML_BACKEND="d3d12")
    assert done.stdout.split()[-1] == "vulkan"
    assert done.stderr.count("ignoring TF_DIRECTML_BACKEND=d3d12") == 1
