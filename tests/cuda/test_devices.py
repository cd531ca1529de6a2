"""DLPack and logical devices, where TensorFlow takes every GPU for a CUDA one."""

import ctypes

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_directml.compat.for_tensorflow.dlpack import _Head, _pointer_of

from tests.builds.facts import RELEASE

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("dtype", ["float32", "int32", "int64"])
def test_dlpack_gives_host_memory(dtype):
    tensor = tf.range(3, dtype=dtype) * 2
    assert "GPU" in tensor.device and tensor.__dlpack_device__() == (1, 0)
    assert np.from_dlpack(tensor).tolist() == [0, 2, 4]
    back = tf.experimental.dlpack.from_dlpack(tf.experimental.dlpack.to_dlpack(tensor))
    assert (back + 1).numpy().tolist() == [1, 3, 5]


def test_dlpack_refuses_cudas_memory():
    capsule = np.ones(3).__dlpack__()
    _Head.from_address(_pointer_of(capsule, b"dltensor")).device_type = ctypes.c_int32(2)
    with pytest.raises(tf.errors.InvalidArgumentError, match="copy it to the host"):
        tf.experimental.dlpack.from_dlpack(capsule)


@pytest.mark.skipif(RELEASE < (2, 22), reason="the plugin refuses to split a GPU there")
def test_one_gpu_splits_into_two_that_train_together(run_python):
    code = """
    import tensorflow as tf
    from tests.reliability.test_distribution import train_under
    gpu = tf.config.list_physical_devices("GPU")[0]
    tf.config.set_visible_devices(gpu, "GPU")
    tf.config.set_logical_device_configuration(gpu, [tf.config.LogicalDeviceConfiguration(99)] * 2)
    train_under(tf.distribute.MirroredStrategy())
    assert tf.config.experimental.get_memory_info("GPU:1")["peak"]
    """
    run_python(code)
