"""The DLL's other back end. The Wine rig has Vulkan, which a Windows runner need not."""

import json


def test_training_on_vulkan(run_python):
    code = """
        from tensorflow_directml._native import query
        from tests.windows import training

        training.assert_trains_like_the_cpu(training.convolutional)
        assert {adapter["backend"] for adapter in query("adapters")} == {"vulkan"}
        assert query("directml") == []
    """
    run_python(code, TF_DIRECTML_BACKEND="vulkan")


def test_selftest_times_both_back_ends(run_python, tmp_path):
    code = "import sys; from tensorflow_directml._cli import main; sys.exit(main(sys.argv[1:]))"
    done = run_python(code, "selftest", "--output", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert [each["backend"] for each in report["back_ends"]] == ["d3d12", "vulkan"]
    for each in report["back_ends"]:
        assert set(each["step_seconds"]) == {"float32", "mixed_float16"}, each["failure"]
    assert "TF_DIRECTML_BACKEND" in done.stdout
