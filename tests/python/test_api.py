"""The public functions."""

from pathlib import Path

import pytest
import tensorflow_directml as dml
import tomllib


def test_the_api_works_without_tensorflow(run_python):
    run_python("""
        import sys
        import tensorflow_directml as dml
        assert any(adapter.device == 0 for adapter in dml.adapters())
        assert dml.stats().dispatches == 0
        assert all(memory.in_use == 0 for memory in dml.memory_info())
        dml.empty_cache()
        assert "tensorflow" not in sys.modules
    """)


def test_the_version_is_the_projects():
    pyproject = (Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8")
    assert dml.__version__ == tomllib.loads(pyproject)["project"]["version"]


def test_other_names_do_not_exist():
    with pytest.raises(AttributeError, match="no attribute 'adapter'"):
        dml.adapter  # noqa: B018


def test_work_and_memory_are_counted(gpu):
    import tensorflow as tf

    before = dml.stats()
    with tf.device(gpu):
        tensor = tf.exp(tf.zeros([1 << 20]))
    assert tensor.numpy()[-1] == 1
    after, memory = dml.stats(), dml.memory_info()[0]
    assert after.dispatches > before.dispatches
    assert after.submissions > before.submissions
    assert after.readbacks > before.readbacks
    assert 4 << 20 <= memory.in_use <= min(memory.peak, memory.reserved) <= memory.budget
