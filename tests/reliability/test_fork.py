"""A forked child runs on the CPU or raises, and leaves its parent's GPU alone."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")

PREAMBLE = """
        import os, signal, sys, threading
        import numpy as np, pytest, tensorflow as tf

        def in_child(action):
            if not (child := os.fork()):
                signal.alarm(60)
                action()
                sys.exit()
            assert os.waitpid(child, 0)[1] == 0

        def on_cpu():
            flipped = tf.image.flip_left_right(np.arange(2.0).reshape(1, 2, 1)) * 2
            assert "CPU" in flipped.device and flipped.numpy().ravel().tolist() == [2, 0]
"""


def test_a_child_of_a_busy_parent(run_python):
    run_python(
        PREAMBLE
        + """
        weights, double, done = tf.Variable([1.0, 2]), tf.function(lambda x: x * 2), False

        def keep_busy():
            while not done:
                assert double(weights).numpy().tolist() == [2, 4]

        def on_gpu():
            with tf.device("/GPU:0"):
                return tf.ones(3) * 2

        def child():
            on_cpu()
            for action in (weights.numpy, on_gpu, lambda: double(weights)):
                with pytest.raises(tf.errors.OpError, match="fork.*spawn"):
                    action()

        double(weights).numpy()
        in_child(child)
        thread = threading.Thread(target=keep_busy)
        thread.start()
        for _ in range(3):
            in_child(lambda: on_cpu() or os._exit(0))
        done = True
        thread.join()
        assert (weights * 3).numpy().tolist() == [3, 6]
        """
    )


def test_a_child_of_a_parent_that_has_only_imported_tensorflow(run_python):
    done = run_python(
        PREAMBLE
        + """
        in_child(on_cpu)
        assert "GPU" in (tf.ones(2) * 2).device
        """
    )
    assert done.stderr.count("a forked process runs on the CPU") == 1
