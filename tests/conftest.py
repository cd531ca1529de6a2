"""Runs every test, and every process that it starts, under Vulkan's validation layer."""

import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from tests import validation
from tests.defects import DEFECT

# Both are read when TensorFlow loads. Without oneDNN the reference kernels, and their error
# messages, are the same on every processor.
validation.enable()
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run the long checks")
    parser.addoption("--huge", action="store_true", help="also run what takes 20 GB of memory")
    parser.addoption("--tiny-budget", action="store_true", help="make every op split")
    parser.addoption("--small-buffers", action="store_true", help="make tensors span buffers")
    parser.addoption("--harsh", action="store_true", help="see tests/native/harsh_driver.cc")
    parser.addoption("--features", help="pass the device off as another; see tests/overrides.py")


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: runs only with --thorough")
    config.addinivalue_line("markers", "huge: runs only with --huge")
    if config.getoption("--tiny-budget"):
        os.environ["TF_DIRECTML_SUBMIT_BUDGET_MS"] = "0.00001"
    if features := config.getoption("--features"):
        os.environ["TFDML_TEST_FEATURES"] = features
    if config.getoption("--harsh"):
        from tests.reliability import layer

        folder = Path(tempfile.mkdtemp(dir=validation.LOG.parent))
        del os.environ["VK_LOADER_LAYERS_ENABLE"]
        os.environ.update(item for item in layer.variables(folder, True).items() if item[1])
        layer.controls().is_harsh = True


@pytest.fixture(autouse=True)
def as_the_options_ask(request):
    if request.config.getoption("--small-buffers"):
        from tests.overrides import small_buffers

        with small_buffers():
            yield
    elif request.config.getoption("--harsh"):
        from tests.reliability import layer

        layer.controls().has_strayed = False
        yield
        assert not layer.controls().has_strayed, "a shader has gone past the end of a tensor"
    else:
        yield


def pytest_collection_modifyitems(config, items):
    for kind in ("thorough", "huge"):
        if not config.getoption(kind):
            config.hook.pytest_deselected(
                items=[each for each in items if each.get_closest_marker(kind)]
            )
            items[:] = [each for each in items if not each.get_closest_marker(kind)]


def defects():
    from tensorflow_directml import _native

    return _native.query("defects") if "tensorflow" in sys.modules else 0


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    before = defects()
    try:
        return (yield)
    finally:
        validation.assert_silent()
        assert defects() == before, "the plugin reported a defect of its own, on stderr"


@pytest.fixture(scope="session")
def gpu():
    """The name of the plugin's first device, in this process."""
    import tensorflow as tf

    assert tf.config.list_logical_devices("GPU"), "the plugin exposes no device"
    if sys.platform == "linux" and validation.WANTED:
        assert validation.is_loaded(), "install Vulkan's validation layers, as ./pixiw does"
    return "/GPU:0"


@pytest.fixture(scope="module")
def strict_placement(gpu):
    """Makes an op without a GPU kernel an error, where TensorFlow would move it to the CPU."""
    import tensorflow as tf

    before = tf.config.get_soft_device_placement()
    tf.config.set_soft_device_placement(False)
    yield
    tf.config.set_soft_device_placement(before)


@pytest.fixture(scope="session")
def run_python():
    """`run_python(code, *argv, VARIABLE="value")` runs a new process, which must succeed.

    It has TensorFlow's defaults, as a user's has. A variable set to None is removed.
    """

    def run(code, *argv, **variables):
        environment = {**os.environ, "TF_ENABLE_ONEDNN_OPTS": None, **variables}
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(code), *map(str, argv)],
            env={name: value for name, value in environment.items() if value is not None},
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert DEFECT not in done.stderr, done.stderr
        validation.assert_silent()
        return done

    return run
