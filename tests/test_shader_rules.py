"""What the built shaders must tell a driver. lavapipe gives right results without any of it."""

import pytest

from tools.shaders import cache, dxil, spirv
from tools.shaders.families import all_variants
from tools.shaders.spirv import Module, Op
from tools.shaders.targets import Spirv

SUMS = ("gemm.", "depthwise.", "channel_sums.", "reduce.sum.")


@pytest.fixture(scope="module")
def built():
    variants = all_variants()
    return list(zip(variants, cache.compile_variants(variants, Spirv())))


def decorated(module, decoration):
    return {each[0] for each in module.each(Op.DECORATE) if each[1] == decoration}


def test_every_float_type_keeps_nan_infinity_and_negative_zero(built):
    with_floats = 0
    for variant, code in built:
        module = Module(code, declarations_only=True)
        widths = {each[1] for each in module.each(Op.TYPE_FLOAT) if len(each) == 2}
        modes = module.each(Op.EXECUTION_MODE)
        kept = {each[2] for each in modes if each[1] == spirv.SPECIAL_VALUES_PRESERVE}
        assert kept == widths, variant.name
        with_floats += bool(widths)
    assert with_floats > len(built) / 2


def test_a_binding_that_may_overlap_another_says_so(built):
    for variant, code in built:
        module = Module(code, declarations_only=True)
        buffers = {each[1] for each in module.each(Op.VARIABLE) if each[2] == spirv.STORAGE_BUFFER}
        exempt = decorated(module, spirv.NON_WRITABLE) if variant.disjoint else set()
        assert buffers and buffers - exempt <= decorated(module, spirv.ALIASED), variant.name


@pytest.mark.parametrize("op", ["Exp", "Log", "Pow", "Tanh"])
def test_a_function_is_rounded_as_it_is_written(built, op):
    modules = [Module(code) for variant, code in built if f".{op}.float32" in variant.name]
    assert modules
    for module in modules:
        results = {each[1] for kind, each in module.instructions if kind in spirv.FLOAT_ARITHMETIC}
        assert results == decorated(module, spirv.NO_CONTRACTION)


@pytest.mark.parametrize("family", SUMS)
def test_long_sums_may_use_fused_multiply_adds(built, family):
    members = [(variant, code) for variant, code in built if variant.name.startswith(family)]
    assert members
    for variant, code in members:
        if "int64" not in variant.name:
            assert not decorated(Module(code, declarations_only=True), spirv.NO_CONTRACTION)
            assert dxil.STRICT not in dxil.arguments_for(variant)
