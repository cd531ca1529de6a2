"""One compiled shader: a source file, and the definitions put in front of it."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SHADER_FOLDER = Path(__file__).resolve().parents[2] / "plugin" / "shaders"
MODULE_FOLDER = SHADER_FOLDER / "modules"


@cache
def expand(*files: str) -> str:
    """The files with their includes written out, each once."""
    seen: set[str] = set()

    def read(file: str) -> str:
        if file in seen:
            return ""
        seen.add(file)
        text = (SHADER_FOLDER / file).read_text(encoding="utf-8").replace("#pragma once", "")
        pieces = re.split(r'^#include "(.+)"$', f'#line 1 "{file}"\n{text}', flags=re.MULTILINE)
        result, line = "", 0
        for index, piece in enumerate(pieces):
            line += piece.count("\n")
            result += f'{read(piece)}\n#line {line} "{file}"' if index % 2 else piece
        return result

    return "\n// DEFINITIONS\n".join(read(file) for file in files)


@cache
def module_text(name: str) -> str:
    text = (MODULE_FOLDER / f"{name}.slang").read_text(encoding="utf-8")
    return text + imported_text(text)


def imported_text(source: str) -> str:
    """All that a source imports, for telling when it must be compiled again."""
    return "".join(map(module_text, re.findall(r"^import (\w+);", source, flags=re.MULTILINE)))


@dataclass(frozen=True)
class Variant:
    name: str
    """What native code asks for: words joined by dots."""
    file: str
    definitions: str

    @property
    def source(self) -> str:
        """Every shader sees prelude.slang, then its definitions, then its own file."""
        return expand("prelude.slang", self.file).replace("// DEFINITIONS", self.definitions)


def wide(dtype: str) -> str:
    """The dtype that sums are kept in."""
    return "float32" if dtype in ("float16", "bfloat16") else dtype


def element(dtype: str) -> str:
    """The Slang type that loads and stores a dtype."""
    return dtype.capitalize()


def variant(name: str, file: str, **definitions: "str | int") -> Variant:
    """`T` and `Out` name dtypes, `height` is a constant and `COMBINE` is a macro."""
    lines = []
    for key, value in definitions.items():
        if key.isupper() and len(key) > 1:
            lines.append(f"#define {key} {value}")
        elif key[0].isupper():
            lines.append(f"typealias {key} = {element(str(value))};")
        else:
            lines.append(f"static const int {key} = {value};")
    return Variant(name, file, "\n".join(lines))
