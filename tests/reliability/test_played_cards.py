"""Memory, limits and drivers that real cards have and lavapipe does not."""

import json

import numpy as np
import pytest
import tensorflow as tf
import tensorflow_directml

from tests.reliability import layer
from tests.reliability.forks import forked, run
from tests.reliability.test_memory import MB, exhaustion, megabytes, memory
from tests.reliability.training import train
from tests.runtime.drivers import lavapipes

RADV, AMDVLK, NVIDIA, NVK, DOZEN = 3, 2, 4, 24, 23  # VkDriverId


def play(card):
    layer.controls().card = layer.CARDS.index(card)
    return layer.controls()


@forked
def test_an_apu_has_more_than_its_firmware_sets_aside():
    card = play("APU")
    kept = [megabytes(40) for _ in range(6)]
    assert [float(each[-1, -1]) for each in kept] == [1] * 6
    assert memory().budget == (48 + 512 + 64) * MB
    assert 0 < card.own_heap_bytes <= 48 * MB
    assert card.host_heap_bytes >= 4 * 40 * MB
    train("/GPU:0")


@forked
def test_tensors_keep_out_of_a_small_bar():
    card = play("small BAR")
    card.budget = 1024 * MB  # So that it is the card that refuses.
    kept = [megabytes(40), megabytes(40)]
    assert "no room" in exhaustion(lambda: megabytes(50))
    assert kept[1][-1, -1] == 1
    assert 0 < card.bar_heap_bytes < 8 * MB, "only the shaders' parameters belong there"


@forked
def test_results_are_read_through_a_cache_that_is_not_coherent():
    card = play("incoherent cache")
    for size in (1, 63, 64, 1000, 3 * MB):
        values = np.arange(size, dtype="float32")
        np.testing.assert_array_equal(tf.negative(values), -values)
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.gather(tf.ones(3), [3])
    assert card.invalidations >= 6


@forked
def test_a_tensor_past_the_largest_allocation_spans_several():
    layer.controls().largest_allocation = 16 * MB
    assert tf.reduce_sum(megabytes(40) * 2) == 20 * MB
    assert not tensorflow_directml.stats().fallbacks


@forked
def test_a_driver_without_float_controls_trains():
    layer.controls().lacks_float_controls = True
    train("/GPU:0")
    assert tf.square(tf.constant(3, tf.float16) + tf.ones(5, tf.float16))[4] == 16
    assert not tensorflow_directml.stats().fallbacks


@pytest.mark.parametrize(
    ("first", "later", "used"),
    [
        (AMDVLK, RADV, ["later"]),
        (NVIDIA, NVK, ["first"]),
        (DOZEN, NVK, ["later"]),
        (RADV, RADV, ["first", "later"]),
    ],
)
def test_a_card_under_two_drivers_is_one_gpu(run_python, tmp_path, first, later, used):
    code = f"""
        import json
        from tensorflow_directml._native import query
        from tests.reliability import layer
        layer.controls().first_driver, layer.controls().later_driver = {first}, {later}
        print(json.dumps(query("adapters")))
    """
    done = run_python(code, **lavapipes(2, tmp_path), **layer.variables(tmp_path, False))
    adapters = json.loads(done.stdout)
    assert [each["driver"].split()[0] for each in adapters if not each["hidden"]] == used
    for each in adapters:
        assert not each["hidden"] or f"also listed under the driver {used[0]}" in each["hidden"]


def leave_work_and_tensors_behind():
    global kept
    layer.controls().tells_of_closing = True
    kept = tf.Variable(megabytes(20)).assign_add(megabytes(20))


def test_the_devices_and_then_the_instance_are_destroyed_at_exit():
    outcome = run(leave_work_and_tensors_behind)
    outcome.result()
    told = [line.split()[1] for line in outcome.output.splitlines() if "is destroyed" in line]
    assert told == ["device", "device", "instance"]
