"""In the CUDA build, the plugin takes the GPU only where CUDA cannot, or when it is asked to."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.builds.facts import IS_CUDA_BUILD

LIBRARIES = "cudart cublas cublasLt cufft cusolver cusparse cudnn curand".split()  # noqa: SIM905
REPORT = """
import json, os, sys, tensorflow as tf
from tensorflow_directml import _native
state = _native.query("state")
state["shims"] = "tensorflow_directml.compat.xla.calls" in sys.modules
state["pid"] = os.getpid()
if state["devices"]:
    assert (tf.ones([8, 8]) @ tf.ones([8, 8]))[0, 0] == 8 and _native.query("stats")["dispatches"]
print(json.dumps(state))
"""
only_cuda_build = pytest.mark.skipif(not IS_CUDA_BUILD, reason="this is the CPU build")


@pytest.fixture
def start(run_python, tmp_path):
    """Imports TensorFlow beside a fake driver and, unless told not to, fake libraries."""

    def run(with_libraries=True, **variables):
        source, driver = Path(__file__).with_name("fake_cuda.c"), tmp_path / "libcuda.so.1"
        compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC"]
        subprocess.run([*compiler, source, "-o", driver], check=True)
        for name in LIBRARIES if with_libraries else []:
            for version in range(9, 14):
                (tmp_path / f"lib{name}.so.{version}").write_bytes(driver.read_bytes())
        done = run_python(REPORT, LD_LIBRARY_PATH=str(tmp_path), **variables)
        said = [each for each in done.stderr.splitlines() if each.startswith("tensorflow-directml")]
        return json.loads(done.stdout.splitlines()[-1]), said, done.stdout

    return run


@only_cuda_build
@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"CUDA_VISIBLE_DEVICES": "-1"},
        {"DML_VISIBLE_DEVICES": "-1"},
        {"FAKE_CUDA_IS_RUNNING": "1"},
    ],
    ids=str,
)
def test_where_cuda_works_the_plugin_and_its_shims_stand_aside(start, variables):
    state, [line], output = start(**variables)
    assert (state["left_to_cuda"], state["devices"], state["shims"]) == (True, 0, False)
    assert "CUDA works" in line and "DML_VISIBLE_DEVICES" in line and "no GPU" not in line
    assert "cuInit in" in output and f"cuInit in {state['pid']}\n" not in output


@only_cuda_build
@pytest.mark.parametrize(
    "case",
    [{"with_libraries": False}, {"FAKE_DRIVER_GPUS": "0"}, {"FAKE_RUNTIME_GPUS": "0"}],
    ids=str,
)
def test_where_it_does_not_the_plugin_works(start, case):
    state, _, _ = start(**case)
    assert (state["left_to_cuda"], state["devices"], state["shims"]) == (False, 1, True)


@pytest.mark.skipif(os.name == "nt", reason="the fakes are for Linux")
def test_the_variable_or_the_cpu_build_gets_the_plugin_without_a_question_to_cuda(start):
    state, _, output = start(DML_VISIBLE_DEVICES="0" if IS_CUDA_BUILD else None)
    assert (state["left_to_cuda"], state["devices"]) == (False, 1)
    assert "cuInit" not in output
