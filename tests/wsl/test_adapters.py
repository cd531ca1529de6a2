"""What the plugin makes of DXCore's list, and which back end it then takes."""

import pytest

from tests.windows.helpers import DOUBLE, DOUBLE_VERSION
from tests.wsl.machine import DEVICE, LIBRARIES, SOFTWARE, card

CROWD = (
    card("Remote display", 1, "mirror", ids=(0x10DE, 1)),
    SOFTWARE,
    card("Intel® Iris", 2, "integrated", 4096, ids=(0x8086, 2)),
    card("Neural unit", 3, "npu"),
    card("Small", 4, megabytes=4096),
    card("Old", 5, "old", 32768),
    card("Large", 6, megabytes=24576, ids=(0x10DE, 1)),
    card("Large again", 6, megabytes=24576, ids=(0x10DE, 1)),
    card("Its twin", 7, megabytes=24576, ids=(0x10DE, 1)),
)


def test_order_and_hiding(machine):
    machine.has(*CROWD)
    [adapters] = machine.ask("adapters")
    shown = [each for each in adapters if not each["hidden"]]
    assert [(each["name"], each["kind"], each["memory_bytes"] >> 20) for each in shown] == [
        ("Large", "discrete", 24576),
        ("Its twin", "discrete", 24576),
        ("Small", "discrete", 4096),
        ("Intel® Iris", "integrated", 4096),
    ]
    assert {(each["backend"], each["driver"]) for each in adapters} == {("d3d12", "31.0.101.4502")}
    hidden = {each["name"]: each["hidden"] for each in adapters if each["hidden"]}
    assert set(hidden) == {"Remote display", "Old", "Basic Render Driver"}
    assert "mirrors another GPU" in hidden["Remote display"]
    assert "no working Direct3D 12 driver" in hidden["Old"]
    assert "software adapter" in hidden["Basic Render Driver"]


def test_an_adapter_that_is_left_out_is_not_opened(machine, monkeypatch):
    machine.has(*CROWD)
    monkeypatch.setenv("DML_VISIBLE_DEVICES", "1")
    hidden = {each["name"]: each["hidden"] for each in machine.ask("adapters")[0]}
    assert (hidden["Old"], hidden["Large"]) == ("DML_VISIBLE_DEVICES=1 leaves it out", "")


def test_visible_devices_and_their_budgets(machine, run_python):
    machine.has(*CROWD)
    code = """
        import tensorflow as tf, tensorflow_directml

        for index, gpu in enumerate(tf.config.list_logical_devices("GPU")):
            with tf.device(gpu.name):
                assert tf.reduce_sum(tf.ones(5) * 2) == 10
            [name] = [each.name for each in tensorflow_directml.adapters() if each.device == index]
            print(name, tensorflow_directml.memory_info()[index].budget >> 20)
    """
    done = run_python(code, DML_VISIBLE_DEVICES="3,1")
    assert done.stdout.splitlines() == ["Small 3072", "Large 18432"]


@pytest.mark.parametrize(
    ("cards", "setting", "expected"),
    [
        ([card("GPU", 1), SOFTWARE], "", "d3d12"),
        ([card("GPU", 1)], "vulkan", "vulkan"),
        ([SOFTWARE], "", "vulkan"),
        ([SOFTWARE], "d3d12", "d3d12"),
        ([card("GPU", 1, "old")], "", "vulkan"),
        ([], "", "vulkan"),
    ],
)
def test_the_choice_of_back_end(machine, monkeypatch, cards, setting, expected):
    machine.has(*cards)
    monkeypatch.setenv("TF_DIRECTML_BACKEND", setting)
    assert {each["backend"] for each in machine.ask("adapters")[0]} == {expected}


def test_without_the_device_no_library_is_loaded(machine, run_python):
    machine.put(DEVICE, None)
    code = """
        from tensorflow_directml._native import query

        assert query("adapters")[0]["backend"] == "vulkan"
        assert "/usr/lib/wsl" not in open("/proc/self/maps").read()
    """
    assert run_python(code).stderr == ""


def test_directml_is_taken_from_wsls_folder(machine):
    assert machine.ask("directml")[0][0]["state"] == "this WSL has no libdirectml.so"
    machine.put(LIBRARIES / DOUBLE.name, DOUBLE.read_bytes())
    assert machine.ask("directml") == [
        [{"device": 0, "version": DOUBLE_VERSION, "state": "in use"}]
    ]
