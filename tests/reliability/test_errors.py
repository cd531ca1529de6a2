"""An error that only a shader can see is raised by its call, and what follows does not happen."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.overrides import override
from tests.reliability import layer
from tests.reliability.forks import run
from tests.sweeps import first_of

pytestmark = pytest.mark.usefixtures("gpu")

TABLE = np.arange(8, dtype="float32").reshape(4, 2)


def raises():
    return pytest.raises(tf.errors.InvalidArgumentError)


def ids(*rows):
    return tf.constant(rows, tf.int64)


def unknown(rows):
    """The same numbers, by a road along which the host cannot follow them."""
    return tf.cast(tf.round(tf.cast(rows, tf.float32)), tf.int64)


def lookup(rows):
    return tf.gather(tf.constant(TABLE), unknown(rows)) * 2


def outcome(action, *arguments):
    """Its results, or the error in the kernel's own words."""
    try:
        return [each.numpy().tolist() for each in tf.nest.flatten(action(*arguments))]
    except tf.errors.OpError as error:
        words = re.search(r"(indices|Received|Integer division|step :|assertion).*", error.message)
        return type(error), re.split(r"  |\t| \[Op", words[0])[0].strip()


FAULTS = {
    "gather": lookup,
    "gather_nd": lambda rows: tf.gather_nd(TABLE, unknown(rows)[:, None]),
    "scatter_nd": lambda rows: tf.scatter_nd(unknown(rows)[:, None], TABLE[:2], ids(4, 2)),
    "label": lambda rows: tf.raw_ops.SparseSoftmaxCrossEntropyWithLogits(
        features=tf.zeros([2, 4]), labels=unknown(rows)
    )[1],
    "division": lambda rows: 7 // (unknown(rows) - 99),
    "only its shape is used": lambda rows: tf.shape(
        tf.debugging.check_numerics(1 / tf.cast(rows - 99, tf.float32), "step")
    ),
    "in a branch": lambda rows: tf.cond(rows[0] > 0, lambda: lookup(rows), lambda: TABLE[:2]),
    "in a loop": lambda rows: tf.map_fn(lookup, rows, fn_output_signature=tf.float32),
    "read by the host": lambda rows: tf.strings.length(tf.as_string(lookup(rows))),
}


@pytest.mark.parametrize("way", ["eager", "function", "unfused"])
@pytest.mark.parametrize("name", FAULTS)
def test_the_call_raises_the_cpus_error(name, way):
    def outcomes(device):
        call = FAULTS[name] if way == "eager" else tf.function(FAULTS[name], autograph=False)
        with tf.device(device):
            return [outcome(call, ids(1, last)) for last in (2, 99, 3)]

    with override("fusion", int(way != "unfused")):
        got = outcomes(None)
    assert got == outcomes("CPU")
    assert got[1][0] is tf.errors.InvalidArgumentError


@pytest.mark.parametrize(
    ("indices", "waits"),
    [
        (lambda rows, x: rows, 0),
        (lambda rows, x: tf.reshape(tf.cast(rows, tf.int32), [-1, 1]), 0),
        (lambda rows, x: tf.argmax(x, 0), 0),
        (lambda rows, x: unknown(rows) % 4, 0),
        (lambda rows, x: tf.clip_by_value(unknown(rows), 0, 3), 0),
        (lambda rows, x: unknown(rows), 1),
    ],
    ids=["from the host", "reshaped", "argmax", "remainder", "clipped", "unknown"],
)
def test_indices_that_are_known_to_fit_cost_no_wait(indices, waits):
    step = tf.function(lambda rows, x: [tf.gather(x * n, indices(rows, x)) for n in (2, 3)])
    x = tf.constant(TABLE)
    step(ids(1, 2), x)
    with counting() as work:
        step(ids(3, 0), x)
    assert work.readbacks == waits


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


@pytest.mark.parametrize("update", UPDATES)
def test_a_nan_does_not_reach_the_variable(update):
    def updated(device):
        with tf.device(device):
            variable = tf.Variable([[1.0, 2], [3, 4]])

            @tf.function
            def step(x):
                UPDATES[update](variable, tf.debugging.check_numerics(x, "gradient"))

            good = tf.constant([[0.5, 0.25], [1, 2]])
            step(good)
            with raises():
                step(good * [[1, np.nan], [1, 1]])
            step(good)
            return variable.numpy()

    np.testing.assert_allclose(updated("/GPU:0"), updated("/CPU:0"), rtol=1e-6)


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


def test_a_loop_with_more_checks_than_there_are_flags():
    @tf.function
    def total(last):
        result = tf.zeros([1, 2])
        for turn in tf.range(1500):
            result += lookup(tf.where(turn == 1200, last, ids(1)))
        return result

    assert total(ids(1)).numpy().tolist() == [[6000, 9000]]
    with raises():
        total(ids(4))


def history(seed, device, folder):
    """All that a program can see after each of its steps, some of which fail."""
    draw, seen = random.Random(seed), []
    log, prefix = (str(folder / f"{name}-{seed}-{device}") for name in ("log", "checkpoint"))
    with tf.device("CPU"):
        on_host = tf.Variable(0.0)
    with tf.device(device):
        weights, count = tf.Variable(TABLE), tf.Variable(0, dtype=tf.int32)
        checkpoint = tf.train.Checkpoint(weights=weights, on_host=on_host)

        def step(state, rows, labels, scale):
            found = tf.gather(weights, unknown(rows))
            slope = tf.raw_ops.SparseSoftmaxCrossEntropyWithLogits(
                features=found * 0, labels=unknown(labels)
            )[1]
            slope = tf.debugging.check_numerics(slope * scale, "step")
            with tf.control_dependencies([slope]):
                weights.scatter_sub(tf.IndexedSlices(slope, rows))
                count.assign_add(1)
                on_host.assign_add(tf.reduce_sum(found))
                tf.io.write_file(log, tf.as_string(tf.reduce_sum(state)))
            return state + tf.reduce_sum(slope, 0)

        calls, state = [step, *[tf.function(step, autograph=False)] * 3], tf.zeros(2)
        for _ in range(60):
            fault = draw.choice([None, None, None, "row", "label", "scale"])
            rows = ids(draw.randrange(4), draw.choice([4, -7]) if fault == "row" else 3)
            labels = ids(draw.randrange(2), 2 if fault == "label" else 0)
            scale = tf.constant(np.nan if fault == "scale" else 2.0)
            call = draw.choice(calls)

            def carry():
                nonlocal state
                state = call(state, rows, labels, scale)  # noqa: B023
                return []

            seen.append(outcome(carry))
            if draw.random() < 0.1:
                saved = tf.train.load_checkpoint(checkpoint.write(prefix))
                seen.append(saved.get_tensor("weights/.ATTRIBUTES/VARIABLE_VALUE").tolist())
            seen.append(tf.io.gfile.exists(log) and tf.io.gfile.GFile(log).read())
            if draw.random() < 0.5:  # Reading waits for the GPU, which could hide a late error.
                seen.append(outcome(lambda: [state, weights, count, on_host]))
    return seen


@pytest.mark.parametrize("threads", [1, 4])
def test_good_and_bad_steps_leave_what_they_do_on_the_cpu(threads, tmp_path):
    seeds = range(10 * threads, 11 * threads)
    with ThreadPoolExecutor(threads) as pool:
        got = list(pool.map(lambda seed: history(seed, None, tmp_path), seeds))
    assert got == [history(seed, "CPU", tmp_path) for seed in seeds]


def idle_share():
    table, kernel = tf.Variable(tf.ones([50, 8])), tf.Variable(tf.eye(8))

    @tf.function
    def step(rows, labels):
        with tf.GradientTape() as tape:
            x = tf.gather(table, unknown(rows))
            for _ in range(6):
                x = tf.tanh(x @ kernel)
            loss = tf.nn.sparse_softmax_cross_entropy_with_logits(unknown(labels), x)
        by_table, by_kernel = tape.gradient(loss, [table, kernel])
        table.scatter_sub(by_table)
        kernel.assign_sub(0.01 * by_kernel)

    card = layer.controls()
    for turn, rows in enumerate(np.random.default_rng(0).integers(0, 50, (60, 16))):
        card.dispatch_nanoseconds = 1_000_000 if turn >= 10 else 0
        step(rows, rows % 8)
    return card.idle_nanoseconds / (card.idle_nanoseconds + card.busy_nanoseconds)


@pytest.mark.thorough
def test_a_slow_card_has_work_while_the_host_waits_for_a_check():
    share = run(idle_share, validate=False).result()
    print(f"idle for {share:.1%} of the time")
    assert share < 0.05


@pytest.mark.parametrize("package", first_of(["keras", "tf_keras"], 1))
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
    with pytest.raises(KeyboardInterrupt):
        python_utils.pythonify_logs({"loss": loss, "accuracy": loss / 4})
