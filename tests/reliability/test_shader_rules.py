"""What the built shaders must tell a driver. lavapipe gives right results without any of it."""

import subprocess

import numpy as np
import pytest

from tests.reliability import layer
from tests.reliability.forks import run
from tools.shaders import cache, dxil, spirv
from tools.shaders.families import all_variants
from tools.shaders.linking.spirv_pieces import text_of
from tools.shaders.spirv import Module, Op
from tools.shaders.targets import Spirv

SUMS = ("gemm.", "depthwise.", "channel_sums.", "reduce.sum.")


def generated_kernels():
    import tensorflow as tf

    from tests.overrides import forced_gemm

    def program(x):
        y = tf.cast(tf.exp(x @ x), tf.float32)
        return tf.reduce_sum(y * y, 0), tf.reduce_max(y, 1) // 3, tf.cast(y, tf.int8) + 1

    layer.controls().keeps_modules = True
    for op in (tf.exp, tf.math.log, tf.tanh, lambda x: x**x):
        op(tf.ones(3))
    for gemm in ("direct", "tiled", "matrix"):
        with forced_gemm(gemm):
            tf.function(program)(np.ones((8, 8), "float16"))
    return layer.kept_modules()


@pytest.fixture(scope="module")
def generated():
    """By name, as the driver gets them."""
    modules = run(generated_kernels).result()
    return {text_of(name[1:]): code for code in modules for name in Module(code).each(Op.STRING)}


@pytest.fixture(scope="module")
def built(generated):
    """The name of each shader, whether its bindings are disjoint, and its code."""
    variants = [each for each in all_variants() if not each.holes]
    codes = cache.compile_variants(variants, Spirv())
    ahead = [(each.name, each.disjoint, code) for each, code in zip(variants, codes, strict=True)]
    return ahead + [(name, True, code) for name, code in generated.items()]


def test_generated_kernels_are_valid_and_say_what_they_do(generated):
    for code in generated.values():
        subprocess.run(["spirv-val", "--target-env", "vulkan1.2", "-"], input=code, check=True)
    for kind in ("direct", "tiled", "matrix"):
        assert any(each.startswith(f"gemm.{kind}") and ".Exp" in each for each in generated)


def decorated(module, decoration):
    return {each[0] for each in module.each(Op.DECORATE) if each[1] == decoration}


def test_every_float_type_keeps_nan_infinity_and_negative_zero(built):
    with_floats = 0
    for name, _, code in built:
        module = Module(code, declarations_only=True)
        widths = {each[1] for each in module.each(Op.TYPE_FLOAT) if len(each) == 2}
        modes = module.each(Op.EXECUTION_MODE)
        kept = {each[2] for each in modes if each[1] == spirv.SPECIAL_VALUES_PRESERVE}
        assert kept == widths, name
        with_floats += bool(widths)
    assert with_floats > len(built) / 2


def test_a_binding_that_may_overlap_another_says_so(built):
    for name, disjoint, code in built:
        module = Module(code, declarations_only=True)
        buffers = {each[1] for each in module.each(Op.VARIABLE) if each[2] == spirv.STORAGE_BUFFER}
        exempt = decorated(module, spirv.NON_WRITABLE) if disjoint else set()
        assert buffers and buffers - exempt <= decorated(module, spirv.ALIASED), name


@pytest.mark.parametrize("op", ["Exp", "Log", "Pow", "Tanh"])
def test_a_function_is_rounded_as_it_is_written(generated, op):
    modules = [Module(code) for name, code in generated.items() if name == f"fused.{op}"]
    assert modules
    for module in modules:
        results = {each[1] for kind, each in module.instructions if kind in spirv.FLOAT_ARITHMETIC}
        assert results == decorated(module, spirv.NO_CONTRACTION)


@pytest.mark.parametrize("family", SUMS)
def test_long_sums_may_use_fused_multiply_adds(family):
    members = [each for each in all_variants() if each.name.startswith(family)]
    assert members
    for variant, code in zip(members, cache.compile_variants(members, Spirv()), strict=True):
        if "int64" not in variant.name:
            assert not decorated(Module(code, declarations_only=True), spirv.NO_CONTRACTION)
            assert dxil.STRICT not in dxil.arguments_for(variant)
