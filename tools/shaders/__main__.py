"""Writes the C++ table of compiled shaders."""

import argparse
import struct
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.generated import write_if_changed
from tools.shaders.cache import compile_variants
from tools.shaders.dxil import compile_to_dxil
from tools.shaders.families import all_variants
from tools.shaders.families.interpreter import formula_rows
from tools.shaders.slang import SPIRV, CompileError


def table_source(names: Sequence[str], spirv: Sequence[bytes], dxil: Sequence[bytes]) -> str:
    arrays: dict[bytes, str] = {}

    def array(code: bytes) -> str:
        return arrays.setdefault(code, f"kCode{len(arrays)}") if code else "{}"

    rows = [f'{{"{name}", {array(a)}, {array(b)}}},' for name, a, b in zip(names, spirv, dxil)]
    definitions = [
        f"const uint32_t {name}[] = {{{','.join(map(str, words(code)))}}};"
        for code, name in arrays.items()
    ]
    return "\n".join(
        [
            '#include "primitives/interpreter.h"',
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
            "}",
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
        spirv = compile_variants(variants, SPIRV)
        dxil = compile_to_dxil(variants) if arguments.dxil else [b""] * len(variants)
    except CompileError as error:
        sys.exit(str(error))
    source = table_source([variant.name for variant in variants], spirv, dxil)
    write_if_changed(arguments.output, source)


if __name__ == "__main__":
    main()
