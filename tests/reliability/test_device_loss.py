"""A lost device is an exception, and never a wrong number."""

import functools
import importlib
import signal

import numpy as np
import pytest
import tensorflow as tf
import tensorflow_directml
from tensorflow_directml.compat.table import numbers

from tests.builds.facts import HAS_VARIABLE_API
from tests.overrides import override
from tests.reliability import layer
from tests.reliability.forks import forked, run
from tests.reliability.training import Run, X, train
from tests.sweeps import sweep

SURVIVES_FAILED_COPIES = numbers(tf.__version__) >= (2, 17)


def assert_raises_the_loss(action):
    with pytest.raises(tf.errors.InternalError) as caught:
        action()
    if not SURVIVES_FAILED_COPIES:
        return print(caught.value.message)  # It may be TensorFlow's own, with ours before it.
    for part in (f"GPU:0 ({tensorflow_directml.adapters()[0].name}) was lost", "last checkpoint"):
        assert part in caught.value.message, caught.value.message


def lose_a_run(submission, manner, folder):
    saved = 0

    def train_and_save():
        nonlocal saved
        victim = Run("/GPU:0")
        checkpoints = victim.checkpoints(folder)
        for _ in range(submission):
            victim.step()
            if victim.steps % 4 == 1:
                checkpoints.save(victim.steps)
                saved = victim.steps

    layer.lose_device(submission, manner)
    assert_raises_the_loss(train_and_save)
    if SURVIVES_FAILED_COPIES:
        assert_raises_the_loss(lambda: train("/GPU:0"))
    train("/CPU:0")
    return saved


def resume(folder):
    heir = Run("/GPU:0")
    heir.resume(folder)
    restored = heir.steps
    heir.step()
    return restored


@pytest.mark.parametrize(
    ("submission", "manner"),
    sweep(
        [(count, layer.MANNERS[count % 3]) for count in range(1, 51)],
        sample=[(3, "at submit"), (35, "silently")],
    ),
)
def test_a_lost_run_raises_and_resumes_from_its_checkpoint(submission, manner, tmp_path):
    lost = run(lose_a_run, submission, manner, str(tmp_path))
    restored = run(resume, str(tmp_path)).result()
    if not SURVIVES_FAILED_COPIES:
        print("aborted" if lost.code else "raised")
        assert "was lost" in lost.output
    if SURVIVES_FAILED_COPIES or lost.code != -signal.SIGABRT:
        assert restored == lost.result()
    assert restored > 0 or submission < 30


@pytest.mark.skipif(not SURVIVES_FAILED_COPIES, reason="this TensorFlow aborts on a failed copy")
@forked
def test_every_later_use_raises(tmp_path):
    variable, tensor = tf.Variable(X), tf.tanh(X)
    empty = tensor[:0]
    layer.lose_device(1)

    def copy_to(device):
        with tf.device(device):
            tf.identity(tensor).numpy()

    def in_a_session():
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            x = tf.compat.v1.placeholder(tf.float32)
            session.run(tf.tanh(x), {x: X})

    for use in [
        tensor.numpy,
        variable.numpy,
        lambda: tensor + tensor,
        lambda: tf.constant(X + 1) * 2,
        lambda: variable.assign_add(tensor),
        lambda: tf.function(tf.exp, autograph=False)(tensor),
        lambda: tf.train.Checkpoint(variable=variable).write(str(tmp_path / "checkpoint")),
        lambda: copy_to("/CPU:0"),
        lambda: copy_to("/GPU:1"),
        in_a_session,
        tf.test.experimental.sync_devices,
    ] * 2:
        assert_raises_the_loss(use)
    assert not list(tmp_path.glob("checkpoint.index"))
    assert empty.numpy().size == 0
    assert tensorflow_directml.memory_info()[0].in_use > 0
    train("/GPU:1")


def open_in_vain():
    layer.controls().opening_fails = True
    with pytest.raises(tf.errors.InternalError) as caught:
        train("/GPU:0")
    train("/CPU:0")
    return caught.value.message


def test_an_adapter_that_cannot_be_opened_raises():
    outcome = run(open_in_vain)
    said = outcome.result() + ("" if SURVIVES_FAILED_COPIES else outcome.output)
    assert "could not be opened: the driver ran out of memory" in said
    assert "DML_VISIBLE_DEVICES" in said


@pytest.mark.skipif(not SURVIVES_FAILED_COPIES, reason="this TensorFlow aborts on a failed copy")
@forked
def test_a_variable_that_could_not_be_copied_is_never_read():
    variable = tf.Variable(X)
    earlier = variable.value()  # So that the update must first copy the variable.
    np.testing.assert_array_equal(earlier, X)
    layer.controls().any_call_allocates = True
    layer.controls().failures_left = 1000
    with pytest.raises(tf.errors.OpError):
        variable.assign_add(earlier)
    layer.controls().failures_left = 0
    if HAS_VARIABLE_API:
        assert_raises_the_loss(variable.numpy)
    else:  # There the plugin makes the copy, and the variable takes it only once it is made.
        np.testing.assert_array_equal(variable, X)


@pytest.mark.skipif(not SURVIVES_FAILED_COPIES, reason="this TensorFlow aborts on a failed copy")
@forked
def test_a_wait_without_end_becomes_the_error():
    tensor = tf.tanh(X)
    layer.lose_device(1, "by hanging")
    with (
        override("patience_seconds", 2),
        pytest.raises(tf.errors.InternalError, match="has not finished its work in 2 seconds"),
    ):
        tensor.numpy()
    train("/CPU:0")


def test_debugging_names_the_op_and_gives_the_drivers_report(run_python, tmp_path):
    code = """
        from tests import validation
        from tests.reliability import layer
        layer.controls().reports_faults = True
        import tensorflow as tf

        @tf.function(autograph=False)
        def step(x):
            return tf.reduce_max(tf.cumsum(tf.matmul(x, x), name="culprit"))

        x = tf.ones((4, 4)) * 2
        assert step(x) == 64 and validation.is_loaded()
        layer.lose_device(2)
        try:
            step(x)
        except tf.errors.InternalError as error:
            print(error.message)
    """
    # Validation rightly objects to the played extension, which lavapipe lacks.
    variables = {
        **layer.variables(tmp_path, False),
        "VK_KHRONOS_VALIDATION_LOG_FILENAME": str(tmp_path / "log"),
    }
    said = run_python(code, TF_DIRECTML_DEBUG="1", **variables).stdout
    assert "was lost while it ran Cumsum (culprit)" in said
    assert "The driver reports: a played fault; an invalid write at 0xbad000." in said


@pytest.mark.skipif(not SURVIVES_FAILED_COPIES, reason="this TensorFlow aborts on a failed copy")
@pytest.mark.parametrize("package", ["keras", "tf_keras"])
def test_a_loss_while_saving_leaves_the_earlier_files(package, tmp_path):
    run(save_twice, package, tmp_path).result()


def save_twice(package, folder):
    keras = importlib.import_module(package)
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
    saves = [
        functools.partial(model.save, str(folder / "model.keras")),
        functools.partial(model.save, str(folder / "model.h5")),
        functools.partial(model.save_weights, str(folder / "model.weights.h5")),
    ]
    for save in saves:
        save()
    files = {path: path.read_bytes() for path in folder.iterdir()}
    layer.lose_device(1)
    for save in saves:
        with pytest.raises(tf.errors.InternalError):
            save()
    assert {path: path.read_bytes() for path in folder.iterdir()} == files
