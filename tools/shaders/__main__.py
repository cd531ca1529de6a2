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
from tools.shaders.linking.tables import Linkables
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
        f"{needs.float64:d}, {needs.integer_dot:d}, {needs.half_dot:d}, {needs.cannot_link:d}}}"
    )


def table_source(
    variants: Sequence[Variant], spirv: Sequence[bytes], dxil: Sequence[bytes], pieces: Linkables
) -> str:
    arrays: dict[bytes, str] = {}
    templates: list[str] = []

    def array(code: bytes) -> str:
        return arrays.setdefault(code, f"kCode{len(arrays)}") if code else "{}"

    def row(index: int, variant: Variant, first: bytes, second: bytes) -> str:
        functions = "{}"
        if variant.holes:
            functions, listed = f"kTemplate{index}", ", ".join(pieces.of_template[variant])
            templates.append(f"const hal::Function {functions}[] = {{{listed}}};")
        code = array(b"" if variant.holes or variant.needs.cannot_link else first), array(second)
        rest = f"{facts(variant, first, second)}, {index}, {functions}"
        return f'{{"{variant.name}", {", ".join(code)}, {rest}}},'

    version = min(words(each[:8])[1] for each in spirv)
    rows = [row(index, *each) for index, each in enumerate(zip(variants, spirv, dxil))]
    definitions = [
        f"const uint32_t {name}[] = {{{','.join(map(str, words(code)))}}};"
        for code, name in arrays.items()
    ]
    return "\n".join(
        [
            '#include "primitives/generated/routine.h"',
            '#include "primitives/products/gemm_plan.h"',
            '#include "runtime/shaders.h"',
            "namespace tfdml {",
            "namespace {",
            *definitions,
            *templates,
            *pieces.source(),
            "const hal::Shader kShaders[] = {",
            *rows,
            "};",
            "const GemmTile kTiles[] = {",
            *tile_rows(),
            "};",
            "}",
            "std::span<const GemmTile> gemm_tiles() { return kTiles; }",
            "std::span<const hal::Shader> all_shaders() { return kShaders; }",
            "std::span<const hal::Function> hal::library_functions() { return kFunctions; }",
            "std::span<const Formula> all_formulas() { return kFormulas; }",
            "hal::Pieces hal::spirv_pieces() { return {kSpirvWords, kSpirvStarts}; }",
            f"uint32_t hal::spirv_version() {{ return {version}; }}",
            "hal::Pieces hal::hlsl_pieces() { return {kHlslWords, kHlslStarts}; }",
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
    variants = all_variants(with_direct3d=arguments.dxil)
    try:
        spirv = compile_variants(variants, Spirv())
        dxil = compile_to_dxil(variants) if arguments.dxil else [b""] * len(variants)
        pieces = Linkables([each for each in variants if each.holes], arguments.dxil)
        write_if_changed(arguments.output, table_source(variants, spirv, dxil, pieces))
    except CompileError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
