"""Tuning may choose any tile on a user's card, so each is forced here."""

from collections import Counter

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_directml._native import query

from tests.ops.harness import check
from tests.ops.sample import reseed, values
from tests.ops.samples.convolutions import PLANAR, convolution_sample
from tests.ops.samples.products import product
from tests.ops.windows import Window
from tests.overrides import forced_gemm, has_matrix_units, matrix_dispatches, override
from tests.sweeps import first_of
from tools.op_table.rows import REALS
from tools.shaders.families.gemm import TILES

pytestmark = pytest.mark.usefixtures("strict_placement")


def runnable_tiles():
    """Each tile that this adapter can run, with a dtype, and its place among those of its kind."""
    [adapter] = [each for each in query("adapters") if each["device"] == 0]
    offered = adapter["features"]["matrix_shapes"]
    for dtype in REALS:
        places = Counter()
        for tile in TILES:
            shape = f"{'x'.join(map(str, tile.shape))} {dtype}"
            if dtype in tile.dtypes and (not tile.shape or shape in offered):
                yield pytest.param(tile, dtype, places[tile.kind], id=f"{tile.name}-{dtype}")
                places[tile.kind] += 1


@pytest.mark.parametrize(("tile", "dtype", "place"), list(runnable_tiles()))
def test_tile(tile, dtype, place):
    reseed(0)
    on_units, before = tile.kind == "matrix" and has_matrix_units(), matrix_dispatches()
    with forced_gemm(tile.kind if dtype != "float64" else ""), override("gemm_tile", place):
        for m, k, n in ((131, 37, 133), (132, 36, 140), (5, 1030, 3)):
            for flip in (False, True):
                a, b = values((m, k), dtype), values((k, n), dtype)
                check("MatMul", product("MatMul", a, b, flip, flip))
        for op in PLANAR:
            window = Window((13, 11), (3, 3), (2, 1), channels=8)
            check(op, convolution_sample(op, dtype, window, filters=12))
    assert (matrix_dispatches() > before) == on_units


@pytest.mark.parametrize("features", first_of(["amd", "", "intel", "nvidia", "bare"], 2))
@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("sizes", [(32, 16384, 128), (512, 512, 256)])
def test_every_call_is_right_while_a_product_is_being_tuned(gpu, sizes, dtype, features):
    reseed(0)
    # Small whole numbers, whose sums are exact in any order.
    a, b = (np.round(values(shape, "float32")) for shape in (sizes[:2], sizes[1:]))
    with tf.device(gpu), override("features", features):
        for _ in range(14):
            got = tf.matmul(a.astype(dtype), b.astype(dtype))
            np.testing.assert_array_equal(got, (a @ b).astype(dtype))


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
    assert run_python(code, TFDML_TEST_FEATURES="amd").stdout.split()[-2:] == ["1", "True"]
