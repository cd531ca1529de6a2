"""A DirectML that is wrong, lost or misplaced costs one warning, and no result."""

import shutil
from pathlib import Path

import pytest

from tests.windows.helpers import DOUBLE, HELPERS

TRAIN = """
    import sys
    from tensorflow_directml._native import query
    from tests.windows import helpers, training

    setattr(helpers.double(), sys.argv[1], int(sys.argv[2]))
    training.assert_trains_like_the_cpu(training.convolutional)
    assert helpers.double().misuses == 0
    print(helpers.double().dispatches, query("directml")[0]["state"])
"""
STATE = """
    import os, sys
    from tensorflow_directml._native import query

    os.chdir(sys.argv[1])
    print(query("directml")[0]["version"] == "0.2.3")
"""


def warnings_of(done):
    return [line for line in done.stderr.splitlines() if line.startswith("tensorflow-directml:")]


def test_wrong_answers(run_python):
    done = run_python(TRAIN, "answer_wrongly", 1, TF_DIRECTML_PATH=str(HELPERS))
    [warning] = warnings_of(done)
    assert "DirectML got a trial float32 convolution wrong" in warning
    # One trial for each kind, and then nothing.
    assert done.stdout.startswith("4 in use, but not for")
    assert "filter gradient" in done.stdout


@pytest.mark.parametrize("dispatch", [1, 100], ids=["in its trial", "in training"])
def test_a_lost_device(run_python, dispatch):
    done = run_python(TRAIN, "dispatches_until_removal", dispatch, TF_DIRECTML_PATH=str(HELPERS))
    [warning] = warnings_of(done)
    assert "DirectML has stopped working" in warning
    assert "0x887A0020" in warning
    assert done.stdout.startswith(f"{dispatch - 1} DirectML has stopped working")


def test_the_working_folder_is_never_searched(run_python):
    done = run_python(STATE, HELPERS, TF_DIRECTML_PATH=None)
    assert (done.stdout.strip(), warnings_of(done)) == ("False", [])


def test_a_relative_folder_is_refused(run_python):
    done = run_python(STATE, HELPERS, TF_DIRECTML_PATH=".")
    [warning] = warnings_of(done)
    assert done.stdout.strip() == "False"
    assert "ignoring TF_DIRECTML_PATH=.: it accepts the full path" in warning


def test_a_folder_may_have_any_name_and_quotes(run_python, tmp_path):
    folder = tmp_path / "données 模型"
    folder.mkdir()
    shutil.copy(DOUBLE, folder)
    done = run_python(STATE, Path.cwd(), TF_DIRECTML_PATH=f'"{folder}"')
    assert (done.stdout.strip(), warnings_of(done)) == ("True", [])


def test_a_damaged_library(run_python, tmp_path):
    (tmp_path / "DirectML.dll").write_bytes(DOUBLE.read_bytes()[:1000])
    done = run_python(STATE, Path.cwd(), TF_DIRECTML_PATH=str(tmp_path))
    [warning] = warnings_of(done)
    assert "holds no 64-bit DirectML.dll that loads" in warning
