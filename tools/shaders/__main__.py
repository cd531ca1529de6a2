"""Writes the C++ table of compiled shaders."""

import argparse
import struct
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.generated import write_if_changed
from tools.shaders.cache import compile_variants
from tools.shaders.dxil import check_container, compile_to_dxil
from tools.shaders.families import all_variants
from tools.shaders.families.gemm import tile_rows
from tools.shaders.families.interpreter import formula_rows
from tools.shaders.families.map import double_formula_rows
from tools.shaders.slang import CompileError
from tools.shaders.spirv import Module
from tools.shaders.targets import Spirv
from tools.shaders.variant import Variant


def facts(variant: Variant, spirv: bytes, dxil: bytes) -> str:
    """The members of its hal::Shader that follow the code."""
    module, needs = Module(spirv, declarations_only=True), variant.needs
    if dxil:
        check_container(variant, dxil, module.tensors)
    matrix = ""
    if shape := needs.matrix:
        matrix = f"{shape.rows}, {shape.columns}, {shape.depth}, {shape.dtype == 'bfloat16':d}"
    return (
        f"{module.group_size}, {module.tensors}, {{{needs.sixteen_bit:d}, {needs.subgroups:d}, "
        f"{needs.subgroup_size}, {module.groupshared_bytes}, {{{matrix}}}, "
        f"{needs.float64:d}, {needs.integer_dot:d}}}"
    )


def table_source(variants: Sequence[Variant], spirv: Sequence[bytes], dxil: Sequence[bytes]) -> str:
    arrays: dict[bytes, str] = {}

    def array(code: bytes) -> str:
        return arrays.setdefault(code, f"kCode{len(arrays)}") if code else "{}"

    rows = [
        f'{{"{variant.name}", {array(a)}, {array(b)}, {facts(variant, a, b)}}},'
        for variant, a, b in zip(variants, spirv, dxil)
    ]
    definitions = [
        f"const uint32_t {name}[] = {{{','.join(map(str, words(code)))}}};"
        for code, name in arrays.items()
    ]
    return "\n".join(
        [
            '#include "primitives/products/gemm_plan.h"',
            '#include "primitives/fused/interpreter.h"',
            '#include "primitives/elementwise/map.h"',
            '#include "runtime/shaders.h"',
            "namespace tfdml {",
            "namespace {",
            *definitions,
            "const hal::Shader kShaders[] = {",
            *rows,
            "};",
            "const FusibleFormula kFormulas[] = {",
            *formula_rows(),
            "};",
            "const DoubleFormula kDoubleFormulas[] = {",
            *double_formula_rows(),
            "};",
            "const GemmTile kTiles[] = {",
            *tile_rows(),
            "};",
            "}",
            "std::span<const DoubleFormula> double_formulas() { return kDoubleFormulas; }",
            "std::span<const GemmTile> gemm_tiles() { return kTiles; }",
            "std::span<const hal::Shader> all_shaders() { return kShaders; }",
            "std::span<const FusibleFormula> fusible_formulas() { return kFormulas; }",
            "}\n",
        ]
    )


def words(code: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(code) // 4}I", code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--dxil", action="store_true", help="for Direct3D 12 as well as Vulkan")
    arguments = parser.parse_args()
    variants = all_variants()
    try:
        spirv = compile_variants(variants, Spirv())
        dxil = compile_to_dxil(variants) if arguments.dxil else [b""] * len(variants)
        write_if_changed(arguments.output, table_source(variants, spirv, dxil))
    except CompileError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
