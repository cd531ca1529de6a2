"""Errors that only a shader can see reach the thread that caused them, and spoil nothing else."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.overrides import override

pytestmark = pytest.mark.usefixtures("gpu")

TABLE = np.arange(8, dtype="float32").reshape(4, 2)


def raises():
    return pytest.raises(tf.errors.InvalidArgumentError)


def ids(*rows):
    return tf.constant(rows, tf.int64)


@tf.function
def lookup(rows):
    return tf.gather(tf.constant(TABLE), rows) * 2


@pytest.fixture(autouse=True)
def nothing_is_left_to_raise():
    yield
    tf.test.experimental.sync_devices()


ROADS = {
    "numpy": lambda x: x.numpy(),
    "asarray": np.asarray,
    "float": lambda x: float(x[0, 0]),
    "eager ops": lambda x: (tf.concat([x, tf.ones([9, 2])], 0)[:1] + 1).numpy(),
    "another function": lambda x: tf.function(lambda y: tf.reduce_sum(y @ TABLE.T))(x).numpy(),
    "with a good result": lambda x: (lookup(ids(1)) + x).numpy(),
    "the fallback": lambda x: tf.linalg.qr(x).r.numpy(),
    "a new variable": tf.Variable,
    "serialising": lambda x: tf.io.serialize_tensor(x),
}


@pytest.mark.parametrize("road", ROADS)
def test_a_spoiled_result_raises_by_any_road_and_every_time(road):
    spoiled = lookup(ids(99))
    for _ in range(2):
        with raises():
            ROADS[road](spoiled)
    assert lookup(ids(1)).numpy().tolist() == [[4, 6]]


def test_other_results_are_untouched():
    before, spoiled, after = lookup(ids(0)), lookup(ids(99)), lookup(ids(1))
    assert tf.gather(TABLE, ids(2)).numpy().tolist() == [[4, 5]]
    assert (before + after).numpy().tolist() == [[4, 8]]
    with pytest.raises(tf.errors.InvalidArgumentError, match="GatherV2: an index is out of range"):
        spoiled.numpy()


def test_an_error_whose_result_is_dropped_is_raised_once():
    for _ in range(3):
        lookup(ids(99))
    with raises():
        lookup(ids(1)).numpy()
    assert lookup(ids(1)).numpy().tolist() == [[4, 6]]


def test_syncing_raises():
    spoiled = lookup(ids(99))
    with raises():
        tf.test.experimental.sync_devices()
    del spoiled


UPDATES = {
    "assign": lambda v, x: v.assign(x),
    "assign_sub": lambda v, x: v.assign_sub(x),
    "a chain": lambda v, x: v.assign_add(tf.tanh(x) * v + 1),
    "a slice": lambda v, x: v[:, 1].assign(x[:, 0]),
    "rows": lambda v, x: v.scatter_add(tf.IndexedSlices(x, ids(1, 1))),
    "assigned rows": lambda v, x: v.scatter_update(tf.IndexedSlices(x, ids(1, 0))),
    "an optimizer": lambda v, x: tf.raw_ops.ResourceApplyGradientDescent(
        var=v.handle, alpha=0.5, delta=x
    ),
    "a sparse optimizer": lambda v, x: tf.raw_ops.ResourceSparseApplyProximalGradientDescent(
        var=v.handle, alpha=0.5, l1=0.0, l2=0.0, grad=x, indices=ids(0, 1)
    ),
}


@pytest.mark.parametrize("inside", [True, False], ids=["in the graph", "eagerly after it"])
@pytest.mark.parametrize("update", UPDATES)
def test_a_nan_does_not_reach_the_variable(update, inside):
    def run(device):
        with tf.device(device):
            variable = tf.Variable([[1.0, 2], [3, 4]])
            check = tf.function(lambda x: tf.debugging.check_numerics(x, "gradient"))

            def step(x):
                UPDATES[update](variable, check(x))

            step = tf.function(step) if inside else step
            good = tf.constant([[0.5, 0.25], [1, 2]])
            step(good)
            with counting() as work:
                step(good)
            with raises():
                step(good * [[1, np.nan], [1, 1]])
                variable.numpy()
            step(good)
            return variable.numpy(), work.readbacks

    got, readbacks = run("/GPU:0")
    np.testing.assert_allclose(got, run("/CPU:0")[0], rtol=1e-6)
    # An eager op waits for a check of its own, on its rows.
    assert readbacks == (not inside and ("rows" in update or "sparse" in update))


@pytest.mark.parametrize("dtype", ["float32", "int64", "int32", "float64"])
@pytest.mark.parametrize("fusion", ["0", "1"])
def test_a_check_guards_what_is_only_ordered_after_it(dtype, fusion):
    steps = tf.Variable(0, dtype=dtype)

    @tf.function
    def step(x):
        with tf.control_dependencies([tf.debugging.check_numerics(x, "loss")]):
            steps.assign_add(1)
            steps.assign(steps * 2)

    with override("fusion", fusion):
        step(tf.ones(2))
        with raises():
            step(tf.constant([1, np.inf]))
            steps.numpy()
    assert steps.numpy() == 2


def test_a_session_raises_in_the_run():
    with tf.Graph().as_default(), tf.device("/GPU:0"):
        x = tf.compat.v1.placeholder(tf.float32, [2])
        weights = tf.compat.v1.get_variable("w", initializer=[1.0, 2], use_resource=True)
        update = weights.assign_sub(tf.debugging.check_numerics(x, "x"), read_value=False)
        with tf.compat.v1.Session() as session:
            session.run(weights.initializer)
            with raises():
                session.run(update, {x: [np.nan, 1]})
            session.run(update, {x: [1, 1]})
            assert session.run(weights).tolist() == [0, 1]


def test_more_steps_than_there_are_verdicts():
    total, row = tf.zeros([1, 2]), ids(1)
    with counting() as work:
        for _ in range(1500):
            total += lookup(row)
    assert work.readbacks <= 3
    assert total.numpy().tolist() == [[6000, 9000]]


@pytest.mark.parametrize("threads", [1, 4])
def test_threads_that_mix_good_and_bad_steps(threads):
    def work(seed):
        draw, total, expected, wrong = random.Random(seed), tf.Variable([[0.0, 0.0]]), 0, 0

        @tf.function
        def train(rows):
            total.assign_add(lookup(rows))

        for _ in range(1000 // threads):
            row = draw.choice([0, 1, 2, 3, 99, -7])
            is_good, trains = 0 <= row < 4, draw.random() < 0.5
            try:
                if trains:
                    train(ids(row))
                    expected += 2 * TABLE[row] if is_good else 0
                    wrong += not (total.numpy() == expected).all()
                else:
                    result = draw.choice([np.asarray, ROADS["numpy"]])(lookup(ids(row)))
                    wrong += is_good and not (result == 2 * TABLE[row]).all()
                wrong += not is_good
            except tf.errors.InvalidArgumentError:
                wrong += is_good
        return wrong

    with ThreadPoolExecutor(threads) as pool:
        assert list(pool.map(work, range(threads))) == [0] * threads


@pytest.mark.parametrize("package", ["keras", "tf_keras"])
def test_keras_raises_and_goes_on(run_python, package):
    run_python(
        f"""
        import numpy as np, pytest, tensorflow as tf, {package} as keras

        model = keras.Sequential([keras.Input((3,), dtype="int32"), keras.layers.Embedding(9, 4),
                                  keras.layers.Flatten(), keras.layers.Dense(3)])
        model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
        x, y = np.ones((32, 3), "int32"), np.ones(32, "int64")
        model.fit(x, y, verbose=0)
        weights = model.get_weights()
        for call in (
            lambda: model.fit(x * 9, y, batch_size=4, verbose=0),
            lambda: model.fit(x, y * 3, batch_size=4, verbose=2),
            lambda: model.evaluate(x, y * 3, batch_size=4, verbose=0),
            lambda: model.train_on_batch(x, y * 3),
            lambda: model.predict(x * 9, batch_size=4, verbose=0),
        ):
            with pytest.raises(tf.errors.InvalidArgumentError):
                call()
            assert np.isfinite(model.evaluate(x, y, verbose=0))
        np.testing.assert_equal(model.get_weights(), weights)
        """
    )


def test_an_interrupt_while_keras_reads_its_logs_is_not_swallowed(monkeypatch):
    from keras.src.utils import python_utils

    def interrupt(_):
        raise KeyboardInterrupt

    loss = tf.ones([]) * 2
    assert python_utils.pythonify_logs({"a": {"loss": loss}}) == {"loss": 2.0}
    monkeypatch.setattr(type(loss).__mro__[1], "_numpy", interrupt)
    with pytest.raises(KeyboardInterrupt):
        python_utils.pythonify_logs({"loss": loss})


def test_an_error_that_nothing_reads_is_printed_at_exit(run_python):
    done = run_python(
        """
        import tensorflow as tf
        tf.function(tf.gather)(tf.ones(2), tf.constant([5], tf.int64))
        """
    )
    assert "before this error could be raised: GatherV2" in done.stderr
