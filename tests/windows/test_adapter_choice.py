"""Lists of adapters that Windows could give, and the GPUs that the plugin makes of them."""

import itertools
import subprocess
from typing import NamedTuple

import pytest

from tests.windows.helpers import HELPERS


class Listed(NamedTuple):
    name: str
    luid: int
    vendor: int
    device: int
    mebibytes: int
    traits: str = ""


GTX_1060 = Listed("NVIDIA GeForce GTX 1060 6GB", 1, 0x10DE, 0x1C03, 6052)
UHD_630 = Listed("Intel(R) UHD Graphics 630", 2, 0x8086, 0x3E92, 128, "unified")
RX_7900 = Listed("AMD Radeon RX 7900 XTX", 3, 0x1002, 0x744C, 24533)
CITRIX = Listed("Citrix Indirect Display Adapter", 4, 0x10DE, 0x1C03, 6052, "indirect")
MIRROR = GTX_1060._replace(luid=5, traits="indirect")
BASIC_RENDER = Listed("Microsoft Basic Render Driver", 6, 0x1414, 0x8C, 0, "unified")


def judge(*listed):
    """(adapter, kind, bytes, objection) for each, in the plugin's order."""
    by_luid = {adapter.luid: adapter for adapter in listed}
    arguments = [",".join(map(str, adapter)) for adapter in listed]
    output = subprocess.check_output([HELPERS / "choose_adapters.exe", *arguments], text=True)
    rows = [line.split(",", 3) for line in output.splitlines()]
    return [(by_luid[int(luid)], kind, int(size), why) for luid, kind, size, why in rows]


def gpus(*listed):
    return [adapter for adapter, kind, _, why in judge(*listed) if kind != "software" and not why]


@pytest.mark.parametrize("again", [GTX_1060, MIRROR], ids=["same LUID", "mirrored"])
def test_a_card_listed_twice_beside_integrated_graphics_and_citrix(again):
    for listed in itertools.permutations([GTX_1060, again, UHD_630, CITRIX]):
        assert gpus(*listed) == [GTX_1060, UHD_630]


def test_two_cards_of_one_model_are_both_kept_in_windows_order():
    second = GTX_1060._replace(luid=7, mebibytes=6075)
    assert gpus(GTX_1060, MIRROR, second) == [GTX_1060, second]
    assert gpus(second, GTX_1060) == [second, GTX_1060]


def test_the_larger_discrete_card_is_first():
    roomy_integrated = UHD_630._replace(mebibytes=32768)
    assert gpus(roomy_integrated, GTX_1060, RX_7900) == [RX_7900, GTX_1060, roomy_integrated]


def test_software_is_known_by_its_flag_or_its_ids():
    flagged = RX_7900._replace(traits="software")
    kinds = [kind for _, kind, _, _ in judge(BASIC_RENDER, flagged, UHD_630)]
    assert kinds == ["integrated", "software", "software"]


def test_only_an_integrated_gpu_counts_shared_memory():
    assert [size >> 20 for _, _, size, _ in judge(GTX_1060, UHD_630)] == [6052, 128 + 8192]


@pytest.mark.parametrize(
    ("trait", "reason"),
    [
        ("indirect", "mirrors another GPU"),
        ("driverless", "no working Direct3D 12 driver"),
        ("old", "shader model 6.0"),
        ("narrow", "64-bit integers"),
    ],
)
def test_an_unusable_adapter_is_last_and_has_its_reason(trait, reason):
    first, last = judge(RX_7900._replace(traits=trait), UHD_630)
    assert first[0] == UHD_630
    assert reason in last[3]


def test_no_adapters():
    assert judge() == []
