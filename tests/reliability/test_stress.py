"""Threads, interruptions, exits and neighbours."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import tensorflow as tf
import tensorflow_directml

from tests.reliability.forks import forked, run, run_together
from tests.reliability.training import Run, X, Y, train
from tests.sweeps import sweep


@pytest.mark.parametrize("steps", sweep([(20,), (400,)], sample=[(20,)]))
@forked
def test_eight_threads_with_prefetching(steps):
    def work(index):
        own = Run("/GPU:0")
        batches = tf.data.Dataset.from_tensors((X, Y)).repeat(steps).prefetch(4)
        if index % 2:
            batches = batches.apply(tf.data.experimental.prefetch_to_device("/GPU:0"))
        for x, y in batches:
            own.step(x, y)
            if own.steps % 8 == index:
                tensorflow_directml.empty_cache()
        own.check_weights()
        return own.steps

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [steps] * 8


def keep_busy(started=lambda: None):
    x = tf.fill([256, 256], 1 / 256)
    step = tf.function(lambda x: x @ x @ x @ x, autograph=False)
    while True:
        x = step(x) @ x
        started()


@pytest.mark.parametrize("times", sweep([(2,), (30,)], sample=[(2,)]))
@forked
def test_ctrl_c_in_the_middle_of_a_step(times):
    def interrupt(busy, delay):
        busy.wait()
        time.sleep(delay)
        os.kill(os.getpid(), signal.SIGINT)

    # A process that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    survivor = Run("/GPU:0")
    for index in range(times):
        busy = threading.Event()
        threading.Thread(target=interrupt, args=(busy, 0.01 * index)).start()
        with pytest.raises(KeyboardInterrupt):
            keep_busy(busy.set)
        survivor.step()
    survivor.check_weights()


def leave_work_behind(how):
    if how == "in a daemon thread":
        busy = threading.Event()
        threading.Thread(target=keep_busy, args=(busy.set,), daemon=True).start()
        busy.wait()
        return
    x = tf.ones([512, 512])
    for function in (tf.tanh, tf.nn.softmax, tf.exp, tf.sigmoid):  # Shaders yet to be compiled.
        x = function(x @ x)
    assert tensorflow_directml.stats().submissions > 0
    if how == "and raise":
        raise LookupError


@pytest.mark.parametrize(
    ("how", "code"), [("and return", 0), ("and raise", 1), ("in a daemon thread", 0)]
)
def test_exit_with_work_in_flight(how, code):
    outcome = run(leave_work_behind, how)
    assert outcome.code == code, outcome.output
    assert ("LookupError" in outcome.output) == (how == "and raise")


def test_several_processes_share_an_adapter():
    for outcome in run_together(*[(train, "/GPU:0", 50)] * 3):
        outcome.result()
