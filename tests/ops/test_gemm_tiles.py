"""Tuning may choose any tile on a user's card, so each is forced here."""

import numpy as np
import pytest
import tensorflow as tf

from tests.ops.harness import check
from tests.ops.sample import reseed, values
from tests.ops.samples.convolutions import PLANAR, convolution_sample
from tests.ops.samples.products import product
from tests.ops.windows import Window
from tests.overrides import override
from tools.shaders.families.gemm import TILES

pytestmark = pytest.mark.usefixtures("strict_placement")


@pytest.mark.parametrize("tile", TILES)
def test_tile(tile):
    reseed(0)
    kind = tile.split("_")[0]
    index = [name for name in TILES if name.startswith(kind)].index(tile)
    with override("gemm", kind), override("gemm_tile", str(index)):
        for m, k, n in ((131, 37, 133), (132, 36, 140), (5, 1030, 3)):
            for flip in (False, True):
                a, b = values((m, k), "float32"), values((k, n), "float32")
                check("MatMul", product("MatMul", a, b, flip, flip))
        for op in PLANAR:
            window = Window((13, 11), (3, 3), (2, 1), channels=8)
            check(op, convolution_sample(op, "float32", window, filters=12))


@pytest.mark.parametrize("sizes", [(32, 16384, 128), (512, 512, 256)])
def test_every_call_is_right_while_a_product_is_being_tuned(gpu, sizes):
    reseed(0)
    # Small whole numbers, whose sums are exact in any order.
    a, b = (np.round(values(shape, "float32")) for shape in (sizes[:2], sizes[1:]))
    with tf.device(gpu):
        for _ in range(12):
            np.testing.assert_array_equal(tf.matmul(a, b), a @ b)


def test_determinism_stops_the_tuning(run_python):
    code = """
        import tensorflow as tf, tensorflow_directml
        tf.config.experimental.enable_op_determinism()
        a, b = (tf.random.stateless_normal(shape, [1, 2]) for shape in ((32, 16384), (16384, 128)))

        def variety():
            return len({(a @ b).numpy().tobytes() for _ in range(6)})

        fixed = variety()
        from tensorflow.python.framework import config
        config.disable_op_determinism()
        print(fixed, variety() > 1)
    """
    assert run_python(code).stdout.split()[-2:] == ["1", "True"]
