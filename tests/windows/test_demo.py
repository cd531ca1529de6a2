"""The README's demo, on Direct3D 12."""

import sys

# For its 230 steps. Op by op, as on WSL, each takes about 250.
MOST_FUSED_DISPATCHES = 100 * 230


def test_the_demo_trains(run_python):
    code = """
        import runpy, tensorflow_directml

        runpy.run_path("examples/digits.py", run_name="__main__")
        assert tensorflow_directml.adapters()[0].backend == "d3d12"
        print(tensorflow_directml.stats().dispatches)
    """
    output = run_python(code, PYTHONIOENCODING="ascii:replace").stdout
    accuracy, dispatches = output.rpartition("test accuracy:")[2].split()
    assert "training on GPU:0" in output and float(accuracy) > 0.95
    assert int(dispatches) > 1000
    assert (int(dispatches) < MOST_FUSED_DISPATCHES) == (sys.platform == "win32")
