"""Direct3D 12 failing below the plugin. Only the Wine rig can make it do so."""

import pytest

from tests.windows.helpers import HELPERS

FIRST_50 = list(range(1, 51))


@pytest.mark.parametrize("fault", ["lose_device", "fail_allocation"])
@pytest.mark.parametrize(
    ("counts", "directml"),
    [
        pytest.param([1, 2, 7, 12, 35], str(HELPERS), id="a few"),
        pytest.param(FIRST_50, None, id="shaders", marks=pytest.mark.thorough),
        pytest.param(FIRST_50, str(HELPERS), id="double", marks=pytest.mark.thorough),
    ],
)
def test_a_fault_gives_the_error_or_the_right_result(run_python, fault, counts, directml):
    code = f"from tests.windows import rig_faults as f; f.strike(f.{fault}, {counts})"
    run_python(code, TF_DIRECTML_PATH=directml)
