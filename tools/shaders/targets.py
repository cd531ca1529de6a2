"""What Slang compiles a variant to."""

from functools import cache
from pathlib import Path

from tools.shaders import spirv
from tools.shaders.slang import CompileError, compile_source
from tools.shaders.variant import Variant


def quiet(variant: Variant) -> tuple[str, ...]:
    # The first warning mistakes the push constants' Direct3D register for a Vulkan binding. The
    # second is of floats that widen to doubles, as they must where one text serves every dtype.
    return ("-warnings-disable", "39001,30082" if variant.needs.float64 else "39001")


class Spirv:
    def flags(self, variant: Variant) -> tuple[str, ...]:
        # Drivers optimise anyway, and inlining here makes the code five times larger.
        flags: tuple[str, ...] = ("-target", "spirv", "-profile", "spirv_1_5", "-O0")
        flags += (*quiet(variant), "-DTARGET_SPIRV")
        if variant.needs.subgroups or variant.needs.integer_dot:
            # It says that the shader goes beyond the profile, which spirv.finish() looks into.
            flags += ("-warnings-disable", "41012")
        if variant.needs.matrix:
            flags += ("-capability", "spvCooperativeMatrixKHR")
        return flags

    def recipe(self, variant: Variant) -> tuple[str, ...]:
        """All that decides the code, beside the source."""
        facts = (variant.needs, variant.disjoint, variant.may_contract, variant.is_cut_up)
        return (*self.flags(variant), repr(facts), _finishing_code())

    def compile(self, variant: Variant) -> bytes:
        code = compile_source(variant.name, variant.source, self.flags(variant))
        try:
            return spirv.finish(variant, code)
        except ValueError as error:
            raise CompileError(f"{variant.name}: {error}") from None


class Hlsl:
    def recipe(self, variant: Variant) -> tuple[str, ...]:
        # Without line numbers, an edit recompiles only the DXIL that it changes.
        profile = f"sm_{shader_model(variant)}"
        return (
            "-target",
            "hlsl",
            "-profile",
            profile,
            "-line-directive-mode",
            "none",
            *quiet(variant),
        )

    def compile(self, variant: Variant) -> bytes:
        return compile_source(variant.name, variant.source, self.recipe(variant))


def shader_model(variant: Variant) -> str:
    if variant.needs.integer_dot or variant.needs.half_dot:
        return "6_4"
    return "6_2" if variant.needs.sixteen_bit else "6_0"


@cache
def _finishing_code() -> str:
    return Path(spirv.__file__).read_text(encoding="utf-8")
