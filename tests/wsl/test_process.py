"""What Linux lets a process do that Windows does not."""


def test_a_forked_child_that_insists_on_the_gpu_gets_an_error(machine, run_python):
    run_python(
        """
        import os, sys
        import pytest, tensorflow as tf

        if not (child := os.fork()):
            tf.config.set_visible_devices(tf.config.list_physical_devices("GPU"), "GPU")
            with pytest.raises(tf.errors.OpError, match="fork.*spawn"), tf.device("/GPU:0"):
                (tf.ones(2) * 2).numpy()
            sys.exit()
        assert os.waitpid(child, 0)[1] == 0
        assert "GPU" in (tf.ones(2) * 2).device
        """
    )


def test_waiting_with_no_standard_input_and_many_signals(machine, run_python):
    run_python(
        """
        import os, signal
        import tensorflow as tf
        from tests.overrides import override

        signal.signal(signal.SIGALRM, lambda *_: None)
        tf.config.list_logical_devices("GPU")
        os.close(0)  # The first wait's event then gets the number that stands for no event.
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        with override("patience_seconds", 30):
            product = tf.matmul(tf.ones((512, 512)), tf.ones((512, 512)))
            assert (product.numpy() == 512).all()
        signal.setitimer(signal.ITIMER_REAL, 0)
        """
    )
