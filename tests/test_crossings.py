"""Nothing crosses between the host and the GPU in silence."""

import re

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.client import device_lib

from tests.builds.facts import RELEASE
from tests.counting import counting
from tests.overrides import no_fallback


def test_copies_are_counted_with_their_bytes(gpu):
    with counting() as work, tf.device(gpu):
        x = tf.identity(np.ones(1000, "float32"))
        (x > x).numpy()
    assert (work.uploads, work.upload_bytes) == (1, 4000)
    assert (work.readbacks, work.readback_bytes) == (1, 1000)


@pytest.mark.skipif(RELEASE < (2, 22), reason="TensorFlow then leaves out the adapter's name")
def test_the_device_is_described_with_its_memory(gpu):
    described = next(
        each for each in device_lib.list_local_devices() if each.name.endswith("GPU:0")
    )
    assert int(re.search(r" with (\d+) MB", described.physical_device_desc)[1]) > 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tf.math.zeta(2.0, 3.0), "Zeta on float32 .*, as it has no GPU kernel,"),
        (
            lambda: tf.add(np.uint64(3), np.uint64(3)),
            "AddV2 on uint64 .*, as it has no GPU kernel for that dtype",
        ),
        (
            lambda: tf.raw_ops.Cast(x=1.0, DstT=tf.float16, Truncate=True),
            "Cast on float32 and float16 .*, as its GPU kernel does not take these",
        ),
    ],
)
def test_a_fallback_names_the_op_the_dtype_and_the_reason(gpu, call, words):
    with tf.device(gpu), no_fallback(), pytest.raises(tf.errors.UnimplementedError, match=words):
        call()


def test_int32_data_on_the_host_is_listed_and_warned_of(gpu, capfd):
    with counting() as work, tf.device(gpu):
        tf.bitwise.left_shift(tf.range(20000), 1)
    assert work.fallbacks == {"LeftShift": 1}
    assert "LeftShift on int32 runs on the CPU, as TensorFlow keeps" in capfd.readouterr().err


def test_without_float64_its_graphs_run_on_the_cpu_but_for_pinned_variables(run_python):
    code = """
        import keras, numpy as np, tensorflow as tf
        from tests.counting import counting

        def trained(device):
            keras.utils.set_random_seed(0)
            with tf.device(device):
                net = keras.layers.SimpleRNN(3, dtype="float64")
                x = tf.constant(np.linspace(0, 1, 4096).reshape(256, 4, 4))
                adam = keras.optimizers.Adam()
                net.build(x.shape)
                adam.build(net.weights)

                @tf.function
                def step():
                    with tf.GradientTape() as tape:
                        loss = tf.reduce_mean(tf.reshape(net(x), [-1]) ** 2)
                    adam.apply(tape.gradient(loss, net.weights), net.weights)
                    return loss

                step()
                with counting() as work:
                    return step().numpy(), work

        loss, work = trained(None)
        np.testing.assert_allclose(loss, trained("CPU")[0], rtol=1e-9)
        assert not work.fallbacks and work.readbacks <= 4, work
        assert work.readback_bytes + work.upload_bytes < 100, work

        with counting() as work:
            assert "CPU" in tf.sqrt(tf.ones(3, tf.float64) + 3).device
        assert not work.fallbacks and not work.readbacks, work

        with tf.device("GPU"):
            pinned = tf.Variable(np.ones(3))

        @tf.function
        def doubled():
            with tf.device("GPU"):
                return tf.reshape(pinned * 2, [3, 1])

        assert "GPU" in pinned.device and doubled().numpy().tolist() == [[2], [2], [2]]
        with counting() as work, tf.device("GPU"):
            assert (pinned * 2).numpy().tolist() == [2, 2, 2]
        assert work.fallbacks == {"Mul": 1}
    """
    done = run_python(code, TFDML_TEST_FEATURES="no_float64")
    assert "Mul on float64 runs on the CPU, as this GPU has no float64" in done.stderr


def test_without_float64_a_graph_keeps_the_layouts_that_the_cpu_refuses(run_python):
    code = """
        import numpy as np
        import tensorflow as tf

        def gradients(x, kernel, options):
            with tf.GradientTape() as tape:
                tape.watch([x, kernel])
                y = tf.nn.conv2d(x, kernel, 1, "SAME", **options) ** 2
            return tape.gradient(y, [x, kernel])

        random = np.random.default_rng(0)
        for depth, options in (4, {"data_format": "NCHW"}), (4, {"dilations": 2}), (2, {}), (4, {}):
            arrays = random.random((2, 4, 4, 4)), random.random((2, 2, depth, 6))
            double, single = (
                tf.function(gradients)(*(tf.constant(each, dtype) for each in arrays), options)
                for dtype in ("float64", "float32")
            )
            for got, want in zip(double, single):
                np.testing.assert_allclose(got, want, rtol=1e-4)
    """
    run_python(code, TFDML_TEST_FEATURES="no_float64")


def test_a_trip_to_the_cpu_between_gpu_ops_is_a_fallback(gpu):
    def shuffled(x):
        return tf.reduce_sum(tf.random.shuffle(x * 2) * 3)

    x = tf.constant(np.arange(100, dtype="float32"))
    with counting() as work:
        assert tf.function(shuffled)(x) == 6 * 4950
    assert work.fallbacks == {"RandomShuffle": 1}
    with no_fallback(), pytest.raises(tf.errors.UnimplementedError, match="RandomShuffle"):
        tf.function(shuffled)(x)


@pytest.mark.parametrize(
    "work_at_an_end",
    [
        lambda x: tf.random.shuffle(x) * 3,
        lambda x: tf.strings.as_string(x * 3),
        lambda x: tf.numpy_function(np.sort, [x * 2], tf.float32) * 3,
    ],
)
def test_the_ends_of_a_graph_and_its_python_are_no_trip(gpu, work_at_an_end):
    with no_fallback(), counting() as work:
        tf.function(work_at_an_end, autograph=False)(tf.ones(100))
    assert not work.fallbacks


def test_a_steps_logs_come_back_in_one_trip(gpu):
    from keras.src.utils import python_utils

    with tf.device(gpu):
        logs = {"loss": tf.ones([]) * 2, "accuracy": tf.ones([]) / 4, "count": 3}
    with counting() as work:
        assert python_utils.pythonify_logs(logs) == {"loss": 2.0, "accuracy": 0.25, "count": 3.0}
    assert work.readbacks == 1
