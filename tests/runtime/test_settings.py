"""The environment variables, and what happens when they leave no GPU."""

import json

import pytest

from tests.runtime.drivers import lavapipes, vulkan_only

QUERY = """
    import json, sys
    from tensorflow_directml import _native
    _native.query(sys.argv[1])
    print(json.dumps(_native.query(sys.argv[1])))
"""


def warnings_of(done):
    return [line for line in done.stderr.splitlines() if line.startswith("tensorflow-directml:")]


@pytest.fixture
def query(run_python):
    def ask(topic, **variables):
        done = run_python(QUERY, topic, **variables)
        # The validation layer prints a line of its own.
        [answer] = [line for line in done.stdout.splitlines() if line[0] in "[{"]
        return json.loads(answer), warnings_of(done)

    return ask


@pytest.fixture(scope="module")
def three_adapters(tmp_path_factory):
    return lavapipes(3, tmp_path_factory.mktemp("drivers"))


@vulkan_only
@pytest.mark.parametrize(
    ("value", "devices", "warns"),
    [
        (None, [0, 1, 2], False),
        ("", [0, 1, 2], False),
        ("1", [None, 0, None], False),
        ("2,0", [1, None, 0], False),
        (' "2, 0" ', [1, None, 0], False),
        ("1,1,0", [1, 0, None], False),
        ("-1", [None, None, None], False),
        ("0,-1,1", [0, None, None], False),
        ("1,3,0", [None, 0, None], True),
        ("gpu0", [None, None, None], True),
        ("99999999999999999999", [None, None, None], True),
    ],
)
def test_visible_devices(query, three_adapters, value, devices, warns):
    adapters, warnings = query("adapters", DML_VISIBLE_DEVICES=value, **three_adapters)
    assert [adapter["index"] for adapter in adapters] == [0, 1, 2]
    assert [adapter["device"] for adapter in adapters] == devices
    for adapter in adapters:
        assert ("DML_VISIBLE_DEVICES" in adapter["hidden"]) == (adapter["device"] is None)
    assert ["DML_VISIBLE_DEVICES" in line for line in warnings] == [True] * warns


@vulkan_only
@pytest.mark.parametrize(
    ("cuda", "own", "devices"),
    [
        ("-1", None, [None, None, None]),
        ("", None, [None, None, None]),
        ("2,0", None, [1, None, 0]),
        ("-1", "1", [None, 0, None]),
    ],
)
def test_cudas_variable_counts_unless_ours_is_set(query, three_adapters, cuda, own, devices):
    variables = {"CUDA_VISIBLE_DEVICES": cuda, "DML_VISIBLE_DEVICES": own, **three_adapters}
    adapters, warnings = query("adapters", **variables)
    assert ([adapter["device"] for adapter in adapters], warnings) == (devices, [])


def test_a_program_may_hide_the_gpu_after_the_import(run_python):
    run_python("""
        import os, tensorflow as tf
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
        assert not tf.config.list_physical_devices("GPU") and "CPU" in (tf.ones(2) * 2).device
    """)


def test_memory_is_listed_and_a_session_may_take_a_fraction(run_python):
    run_python("""
        import tensorflow as tf, tensorflow_directml as dml
        from tensorflow.python.client import device_lib
        options = tf.compat.v1.GPUOptions(per_process_gpu_memory_fraction=0.25)
        session = tf.compat.v1.Session(config=tf.compat.v1.ConfigProto(gpu_options=options))
        card = next(each.memory_bytes for each in dml.adapters() if each.device == 0)
        limit = dml.memory_info()[0].budget
        assert abs(limit - card / 4) < 2**21
        assert device_lib.list_local_devices()[1].memory_limit == limit
        assert session.list_devices()[1].memory_limit_bytes == limit
    """)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("TF_DIRECTML_ALLOW_SOFTWARE", '"1"', True),
        ("TF_DIRECTML_ALLOW_SOFTWARE", " True ", True),
        ("TF_DIRECTML_ALLOW_SOFTWARE", "'OFF'", False),
        ("TF_DIRECTML_BACKEND", '"Vulkan" ', "vulkan"),
        ("TF_DIRECTML_MEMORY_LIMIT_MB", '"512"', 512),
        ("TF_DIRECTML_SUBMIT_BUDGET_MS", " 2.5\r", 2.5),
        ("TF_DIRECTML_FALLBACK", "ERROR", "error"),
        ("TF_DIRECTML_MATRIX_UNITS", " Auto", "auto"),
        ("TF_DIRECTML_MATRIX_UNITS", '"0"', "0"),
    ],
)
def test_spaces_quotes_and_case_are_accepted(query, name, value, expected):
    settings, warnings = query("settings", **{name: value})
    assert (settings[name], warnings) == (expected, [])


@pytest.mark.parametrize(
    ("name", "value", "default", "accepts"),
    [
        ("TF_DIRECTML_ALLOW_SOFTWARE", "maybe", False, "0 or 1"),
        ("TF_DIRECTML_BACKEND", "metal", "", "d3d12 or vulkan"),
        ("TF_DIRECTML_MEMORY_LIMIT_MB", "4GB", 0, "megabytes"),
        ("TF_DIRECTML_MEMORY_LIMIT_MB", "-5", 0, "megabytes"),
        ("TF_DIRECTML_MEMORY_LIMIT_MB", "1e99", 0, "megabytes"),
        ("TF_DIRECTML_SUBMIT_BUDGET_MS", "0", 100, "milliseconds"),
        ("TF_DIRECTML_SUBMIT_BUDGET_MS", "nan", 100, "milliseconds"),
        ("TF_DIRECTML_FALLBACK", "%s%n", "warn", "allow, warn or error"),
        ("TF_DIRECTML_MATRIX_UNITS", "2", "auto", "auto, 0 or 1"),
    ],
)
def test_a_bad_value_gets_one_warning_and_the_default(query, name, value, default, accepts):
    settings, [warning] = query("settings", **{name: value})
    assert settings[name] == default
    assert f"{name}={value}" in warning
    assert accepts in warning


@vulkan_only
@pytest.mark.parametrize(
    ("drivers", "variables", "reason"),
    [
        (0, {}, "no Vulkan driver is installed"),
        (1, {"TF_DIRECTML_ALLOW_SOFTWARE": None}, "TF_DIRECTML_ALLOW_SOFTWARE=1 shows it"),
        (1, {"DML_VISIBLE_DEVICES": "-1"}, "DML_VISIBLE_DEVICES=-1 hides every adapter"),
    ],
    ids=["no driver", "software only", "all hidden"],
)
def test_without_a_gpu_tensorflow_runs_on_the_cpu(run_python, tmp_path, drivers, variables, reason):
    program = """
        import tensorflow as tf
        assert tf.config.list_physical_devices("GPU") == []
        product = tf.matmul([[2.0]], [[3.0]])
        assert "CPU" in product.device and product.numpy() == 6
    """
    [line] = warnings_of(run_python(program, **variables, **lavapipes(drivers, tmp_path)))
    assert "runs on the CPU" in line
    assert reason in line
