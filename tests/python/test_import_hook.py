"""The import hook, with tiny packages in place of TensorFlow and Keras."""

import textwrap

import pytest
from tensorflow_directml.compat.version_check import installed_version

ONE_DEVICE = """
    import sys
    from tensorflow_directml import _native
    _native.query = lambda topic: {"registered": True}
"""


@pytest.fixture
def install(tmp_path):
    def write(name, version, code=""):
        (tmp_path / name).mkdir()
        source = f"__version__ = {version!r}\n{textwrap.dedent(code)}"
        (tmp_path / name / "__init__.py").write_text(source)
        # Under the real one's name, so that it hides that and is not taken for a second.
        is_cpu = name == "tensorflow" and not installed_version("tensorflow")
        info = tmp_path / f"{'tensorflow_cpu' if is_cpu else name}-{version}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Version: {version}\n")
        return str(tmp_path)

    return write


def test_start_up_imports_only_the_hook(run_python):
    run_python("""
        import sys
        ours = sorted(name for name in sys.modules if name.startswith("tensorflow"))
        assert ours == ["tensorflow_directml", "tensorflow_directml._import_hook"], ours

        for name in ours:
            del sys.modules[name]
        before = set(sys.modules)
        import tensorflow_directml._import_hook
        assert set(sys.modules) - before == set(ours)
    """)


def test_without_a_device_nothing_is_touched(run_python, install):
    install("keras", "3.16.0")
    folder = install("tensorflow", "2.22.0", "import keras")
    code = """
        import sys, tensorflow
        assert type(tensorflow.__loader__).__name__ == "SourceFileLoader"
        assert tensorflow.__spec__.loader is tensorflow.__loader__
        assert "tensorflow_directml.compat" in sys.modules
        assert "tensorflow_directml.compat.xla.calls" not in sys.modules
    """
    assert run_python(code, PYTHONPATH=folder).stderr == ""


def test_a_shim_that_does_not_fit_warns_and_the_rest_apply(run_python, install):
    install("tensorflow", "2.22.0")
    keras = """
        import tensorflow, types
        ops = None
        backend = types.SimpleNamespace(backend=lambda: "tensorflow")
        class Model:
            def _resolve_auto_jit_compile(self):
                return True
    """
    folder = install("keras", "3.99.0", keras)
    code = ONE_DEVICE + "    import keras; assert not keras.Model()._resolve_auto_jit_compile()"
    stderr = run_python(code, PYTHONPATH=folder, PYTHONWARNINGS="error").stderr
    assert stderr.count("keras3_rnn shim does not fit keras 3.99.0") == 1
    assert "keras3_auto_jit" not in stderr


def test_keras_on_another_back_end_is_left_alone(run_python, install):
    install("tensorflow", "2.22.0")
    keras = "import types; ops = None; backend = types.SimpleNamespace(backend=lambda: 'jax')"
    folder = install("keras", "3.16.0", keras)
    stderr = run_python(ONE_DEVICE + "    import keras, tensorflow", PYTHONPATH=folder).stderr
    assert "keras" not in stderr


def test_a_mismatch_is_named_even_when_it_breaks_the_import(run_python, install):
    install("keras", "2.15.0")
    folder = install("tensorflow", "2.22.0", "from keras import ops")
    code = """
        try:
            import tensorflow
        except ImportError as error:
            print(error)
    """
    done = run_python(code, PYTHONPATH=folder)
    assert "cannot import name 'ops'" in done.stdout
    assert done.stderr.count("keras 2.15.0 does not match TensorFlow 2.22.0") == 1


def test_the_environments_zstd_is_loaded_before_tensorflow(run_python, install):
    folder = install("tensorflow", "2.19.1", "import sys; loaded = list(sys.libraries)")
    code = """
        import ctypes, sys
        sys.libraries = []
        ctypes.CDLL = sys.libraries.append
        import tensorflow
        assert ("libzstd" in str(tensorflow.loaded)) == (sys.platform == "linux")
    """
    run_python(code, PYTHONPATH=folder)
