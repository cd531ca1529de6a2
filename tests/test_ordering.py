"""Copies and kernels take effect in program order, whatever the threads and the batching."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

from tests.overrides import override

THREADS = 4


@pytest.fixture(params=["", "0.001"], ids=["default batches", "tiny batches"])
def batching(request, gpu):
    with override("submit_budget_ms", request.param):
        yield


def in_threads(work):
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, range(THREADS)))


def test_threads_that_run_one_eager_op_keep_their_own_inputs_and_errors(gpu):
    x = tf.ones([2, 3, 4])

    def work(axis):
        shapes = set()
        for _ in range(2000 if axis < 3 else 50):
            try:
                shapes.add(tuple(tf.reduce_sum(x, tf.constant(np.int32([axis]))).shape))
            except tf.errors.InvalidArgumentError:
                shapes.add("error")
        return shapes

    assert in_threads(work) == [{(3, 4)}, {(2, 4)}, {(2, 3)}, {"error"}]


def test_memory_is_not_reused_while_a_kernel_still_reads_it(gpu, batching):
    def work(seed):
        rng, pending = np.random.default_rng(seed), []
        for _ in range(16):
            x = rng.integers(-99, 99, rng.choice([1, 37, 4099, 20001])).astype("float32")
            with tf.device(gpu):
                # The uploaded tensor is freed at once, and the next upload may take its place.
                pending.append((tf.constant(x) * 2 + 1, x * 2 + 1))
            if rng.random() < 0.2:
                np.testing.assert_array_equal(*pending.pop(rng.integers(len(pending))))
        for got, want in pending:
            np.testing.assert_array_equal(got, want)

    in_threads(work)


def test_concurrent_updates_of_a_variable_all_count(gpu, batching):
    with tf.device(gpu):
        total = tf.Variable(tf.zeros(5001))

    def work(index):
        with tf.device(gpu):
            for _ in range(25):
                total.assign_add(tf.fill([5001], index + 1.0))
                seen = total.numpy()
                assert (seen == seen[0]).all()

    in_threads(work)
    np.testing.assert_array_equal(total, np.full(5001, 25 * sum(range(1, THREADS + 1))))


def test_a_value_that_was_read_outlives_later_updates(gpu):
    with tf.device(gpu):
        variable = tf.Variable(tf.zeros(33))
        history = []
        for _ in range(5):
            history.append(variable.read_value())
            variable.assign_add(tf.ones(33))
    assert [set(value.numpy()) for value in history] == [{step} for step in range(5)]


def test_a_graph_that_crosses_between_devices(gpu, batching):
    @tf.function
    def zigzag(x):
        branches = [x + float(branch) for branch in range(3)]
        for step in range(8):
            with tf.device(gpu if step % 2 else "/CPU:0"):
                branches = [tf.reverse(branch, [0]) * 2 for branch in branches]
        return tf.add_n(branches)

    def work(index):
        for step in range(5):
            x = np.arange(3001, dtype="float32") + 10 * index + step
            np.testing.assert_array_equal(zigzag(x), (3 * x + 3) * 256)

    work(0)
    in_threads(work)


def test_a_host_buffer_may_change_once_it_has_been_uploaded(gpu):
    source, uploaded = np.zeros(100_000, "float32"), []
    for step in range(8):
        source[:] = step
        with tf.device(gpu):
            uploaded.append(tf.negative(source))
    assert [set(np.unique(tensor)) for tensor in uploaded] == [{-step} for step in range(8)]
