"""The memory budget, and running out of it."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
import tensorflow_directml

from tests.builds.facts import HAS_VARIABLE_API
from tests.reliability import layer
from tests.reliability.forks import forked
from tests.reliability.test_device_loss import SURVIVES_FAILED_COPIES, assert_raises_the_loss
from tests.reliability.training import Run, train
from tests.sweeps import sweep

MB = 2**20


def megabytes(count):
    return tf.fill([count, MB // 4], 1.0)


def memory(device=0):
    return tensorflow_directml.memory_info()[device]


def exhaustion(action):
    with pytest.raises(tf.errors.ResourceExhaustedError) as caught:
        action()
    return caught.value.message


def limit_to(count, device=0):
    physical = tf.config.list_physical_devices("GPU")[device]
    tf.config.set_logical_device_configuration(
        physical, [tf.config.LogicalDeviceConfiguration(memory_limit=count)]
    )


@forked
def test_past_the_adapters_budget_the_error_has_the_sizes_and_the_program_goes_on():
    layer.controls().budget = 64 * MB
    kept = megabytes(40)
    actions = [
        lambda: megabytes(30),
        lambda: tf.function(lambda x: tf.exp(x[:30]), autograph=False)(kept),
    ]
    if SURVIVES_FAILED_COPIES:
        actions.append(lambda: tf.Variable(np.ones((30, MB // 4), "f")))
    for action in actions:
        message = exhaustion(action)
        for part in ("GPU:0 has no room for 30.0 MB", "40.0 MB are in use", "budget of 64.0 MB"):
            assert part in message, message
    assert kept[-1, -1] == 1
    train("/GPU:0")

    layer.controls().budget = 128 * MB  # Another program has ended.
    assert megabytes(30)[-1, -1] == 1


@forked
def test_a_variable_keeps_its_value_when_an_update_has_no_room():
    layer.controls().budget = 64 * MB
    variable = tf.Variable(megabytes(40))
    earlier = variable.value()  # So that an update must first copy the variable.
    exhaustion(lambda: variable.assign_add(earlier))
    exhaustion(lambda: variable.scatter_add(tf.IndexedSlices(earlier[:1], [0])))
    if HAS_VARIABLE_API:
        exhaustion(lambda: variable.sparse_read([0]))
    else:
        assert (variable.sparse_read([0]).numpy() == 1).all()  # There a read never copies.
    assert (variable.numpy() == 1).all()


@forked
def test_caches_are_dropped_before_giving_up():
    layer.controls().budget = 64 * MB
    for size in (10, 20, 30, 50, 9, 55):
        assert megabytes(size)[-1, -1] == 1
        assert size * MB <= memory().reserved <= 64 * MB
    tensorflow_directml.empty_cache()
    assert memory().reserved <= 4 * MB


@forked
def test_a_tensor_past_the_budget_is_refused_at_once():
    assert "no room for 1048576.0 MB" in exhaustion(lambda: megabytes(2**20))
    assert memory().peak < MB


@forked
def test_an_op_on_an_array_that_stays_on_the_host_runs_there():
    limit_to(16)
    data = tf.constant(np.ones((20, MB // 4), "float32"))
    assert (
        tf.reduce_sum(tf.concat([data * 2, data], 0)[19:21] @ tf.ones([MB // 4, 1])) == 3 * MB // 4
    )
    assert tf.shape(data)[0] == 20 and tf.gather(data, [3])[0, 0] == 1
    assert memory().peak < 8 * MB


def test_the_variable_sets_the_budget(run_python):
    code = "import tensorflow_directml as d; assert d.memory_info()[0].budget == 48 << 20"
    run_python(code, TF_DIRECTML_MEMORY_LIMIT_MB="48")


def test_a_limit_too_small_to_use_is_still_a_limit(run_python):
    code = """
        import pytest, tensorflow as tf
        advice = "no room for [1-9][0-9]* bytes.*Raise the memory limit"
        with pytest.raises(tf.errors.ResourceExhaustedError, match=advice):
            tf.ones(2) * 2
        """
    run_python(code, TF_DIRECTML_MEMORY_LIMIT_MB="1e-9")


@pytest.mark.parametrize("package", ["keras", "tf_keras"])
def test_a_training_set_stays_on_the_host(run_python, package):
    code = f"""
        import numpy as np, tensorflow as tf, tensorflow_directml, {package} as keras
        model = keras.Sequential([keras.Input([1024]), keras.layers.Dense(1)])
        model.compile("sgd", "mse")
        for rows in (np.zeros((2048, 1024), "f"), np.zeros((16384, 1024), "f")):
            model.fit(rows, rows[:, 0], batch_size=8, steps_per_epoch=2, verbose=0)
        assert tensorflow_directml.memory_info()[0].peak < 2**20
        assert tf.constant(rows).numpy().shape == rows.shape
        assert "GPU" in tf.constant(rows[:2048]).device
        """
    run_python(code, TF_DIRECTML_MEMORY_LIMIT_MB="48")


@forked
def test_tensorflows_limit_and_statistics():
    tf.config.set_visible_devices(tf.config.list_physical_devices("GPU")[1], "GPU")
    limit_to(64, device=1)
    assert "budget of 64.0 MB" in exhaustion(lambda: megabytes(65))

    kept = megabytes(10)
    megabytes(20)
    info = tf.config.experimental.get_memory_info(kept.device)
    assert (info["current"] // MB, info["peak"] // MB) == (10, 30), info
    tf.config.experimental.reset_memory_stats("GPU:0")
    assert tf.config.experimental.get_memory_info("GPU:0")["peak"] // MB == 10
    assert (memory(0).peak, memory(1).in_use // MB) == (0, 10)
    with pytest.raises(ValueError, match="GPU:1"):
        tf.config.experimental.get_memory_info("GPU:1")


@forked
def test_memory_growth_is_accepted_and_is_the_default_anyway():
    for device in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(device, True)
    train("/GPU:0")
    assert memory().reserved <= 32 * MB


@pytest.mark.skipif(not SURVIVES_FAILED_COPIES, reason="this TensorFlow aborts on a failed copy")
@pytest.mark.parametrize(
    ("allocation", "calls", "lasting"),
    sweep(
        [
            *itertools.product(range(1, 51), ["memory"], (False, True)),
            *((count, "any call", count % 2 == 0) for count in range(1, 51)),
        ],
        sample=[(2, "memory", False), (6, "memory", True)],
    ),
)
@forked
def test_a_failed_allocation_gives_the_error_or_the_right_result(allocation, calls, lasting):
    tf.config.list_logical_devices()
    faults = layer.controls()
    faults.any_call_allocates = calls == "any call"
    faults.allocations_left, faults.failures_left = allocation, 10**6 if lasting else 1
    try:
        victim = Run("/GPU:0")
        while faults.allocations_left:
            victim.step()
            tf.constant(np.zeros(2 * MB, "f"))  # Large enough for a buffer of its own.
            tensorflow_directml.empty_cache()
        victim.step()
        victim.check_weights()
    except tf.errors.ResourceExhaustedError:
        assert lasting or allocation < 20, "one failure should be met by trying again"
    except tf.errors.InternalError:
        # Work that the driver has refused to take is gone, and its tensors with it.
        assert calls == "any call"
        return assert_raises_the_loss(lambda: train("/GPU:0"))
    assert faults.allocations_left == 0
    faults.failures_left = 0
    train("/GPU:0")
