"""One compiled shader: a source file, the definitions put in front of it, and what it needs."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tools.dtypes import DTYPES

PLUGIN_FOLDER = Path(__file__).resolve().parents[2] / "plugin"
MODULE_FOLDER = PLUGIN_FOLDER / "shaders/modules"
# The module `elements` includes this, and every shader imports that.
SHARED_TYPES = "shaders/types.h"
BITS = ("bits8", "bits16", "bits32", "bits64")
# A shader lies beside its host code, and no two have the same name.
SHADER_FILES = {path.name: path for path in PLUGIN_FOLDER.rglob("*.slang")}


def read(file: str) -> str:
    """A shader by its name, or a header by its path in plugin/."""
    return (SHADER_FILES.get(file) or PLUGIN_FOLDER / file).read_text(encoding="utf-8")


@cache
def expand(*files: str) -> str:
    """The files with their includes written out, each once."""
    seen = {SHARED_TYPES}

    def included(file: str) -> str:
        if file in seen:
            return ""
        seen.add(file)
        text = read(file).replace("#pragma once", "")
        pieces = re.split(r'^#include "(.+)"$', f'#line 1 "{file}"\n{text}', flags=re.MULTILINE)
        result, line = "", 0
        for index, piece in enumerate(pieces):
            line += piece.count("\n")
            result += f'{included(piece)}\n#line {line} "{file}"' if index % 2 else piece
        return result

    return "\n// DEFINITIONS\n".join(included(file) for file in files)


@cache
def module_text(name: str) -> str:
    text = read(f"{name}.slang")
    return text + imported_text(text) + (read(SHARED_TYPES) if SHARED_TYPES in text else "")


def imported_text(source: str) -> str:
    """All that a source imports, for telling when it must be compiled again."""
    return "".join(map(module_text, re.findall(r"^import (\w+);", source, flags=re.MULTILINE)))


def shared_constants(header: str) -> dict[str, int]:
    """The whole numbers that a header of parameters names."""
    found = re.findall(r"static const \w+ (k\w+) = (\d+);", read(header))
    return {name: int(value) for name, value in found}


class MatrixShape(NamedTuple):
    """One multiply-add of the matrix units: [rows, depth] × [depth, columns], summed in float32."""

    rows: int
    columns: int
    depth: int
    dtype: str


@dataclass(frozen=True)
class Needs:
    """Optional features of a device, as in plugin/hal/features.h."""

    sixteen_bit: bool = False
    subgroups: bool = False
    subgroup_size: int = 0
    """The one size that the shader is written for, or 0 if it takes any."""
    matrix: "MatrixShape | None" = None
    float64: bool = False
    integer_dot: bool = False
    half_dot: bool = False
    cannot_link: bool = False
    """It is built only for Direct3D 12, where generating its kernel would take a compiler."""


@dataclass(frozen=True)
class Export:
    """A function that generated kernels can call."""

    name: str
    result: str
    parameters: tuple[tuple[str, str], ...]
    body: str

    @property
    def symbol(self) -> str:
        return self.name if self.name.startswith("formula") else f"do_{self.name}".replace(".", "x")

    @property
    def definition(self) -> str:
        parameters = ", ".join(map(" ".join, self.parameters))
        return f"{self.result} {self.symbol}({parameters}) {{\n{self.body}\n}}"


@dataclass(frozen=True)
class Variant:
    name: str
    """What native code asks for: words joined by dots."""
    file: str
    definitions: str
    needs: Needs = field(default_factory=Needs)
    """What it cannot run without."""
    disjoint: bool = False
    """Whether what it writes never overlaps what it reads, so that loads may be moved."""
    may_contract: bool = False
    """Whether a driver may reorder its arithmetic and fuse multiply-adds, as long sums need."""
    holes: tuple[str, ...] = ()
    """A template's: the functions that the plugin may replace as it runs."""
    helpers: tuple[str, ...] = ()
    """Those of its own that they may call, beside what template.slang has."""
    exports: tuple[Export, ...] = ()
    """Those of a module of the library."""

    @property
    def is_cut_up(self) -> bool:
        return bool(self.holes or self.exports)

    @property
    def has_hlsl(self) -> bool:
        """No released shader model reaches the matrix units."""
        return not self.needs.matrix

    @property
    def source(self) -> str:
        """A macro for each feature, then prelude.slang, the definitions, and its own file."""
        features = (
            f"#define SIXTEEN_BIT {self.needs.sixteen_bit:d}\n"
            f"#define SUBGROUPS {self.needs.subgroups:d}\n"
            f"#define TEMPLATE {bool(self.holes):d}\n"
        )
        if self.needs.integer_dot:
            features += "#define INTEGER_DOT\n"
        if self.needs.half_dot:
            features += "#define HALF_DOT\n"
        if self.needs.float64:
            features += "#define FLOAT64\nimport doubles;\n"
        body = expand("prelude.slang", self.file).replace("// DEFINITIONS", self.definitions)
        return features + body

    def forms(self) -> list["Variant"]:
        """With every feature that it gains from, then with only those that it needs."""
        # Code that is only there for 16-bit types does not show that this variant has any.
        unasked = r"//[^\n]*|#if (SIXTEEN_BIT|defined\(HALF_DOT\)).*?#e(ndif|lse)"
        code = re.sub(unasked, "", self.definitions + expand(self.file), flags=re.DOTALL)
        has_16_bit_elements = bool(re.search(r"\b(Float|Bfloat|Bits|Native)16\b", code))
        has_half_dots = "paired = 1" in self.definitions
        gains = replace(
            self.needs,
            sixteen_bit=self.needs.sixteen_bit or has_16_bit_elements or has_half_dots,
            # Beside float64's arithmetic, shuffles save too little to be worth a second form.
            subgroups=self.needs.subgroups or ("#if SUBGROUPS" in code and not self.needs.float64),
            integer_dot=self.needs.integer_dot or "#ifdef INTEGER_DOT" in code,
            half_dot=has_half_dots,
        )
        return [self] if gains == self.needs else [replace(self, needs=gains), self]


def contracting(exact: Variant) -> Variant:
    return replace(exact, may_contract=True)


def wide(dtype: str) -> str:
    """The dtype that sums are kept in."""
    return DTYPES[dtype].accumulator if dtype in DTYPES else dtype


def element(dtype: str) -> str:
    """The Slang type that loads and stores a dtype."""
    return f"Native16<{dtype.capitalize()}>" if dtype.endswith("int16") else dtype.capitalize()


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
    return Variant(name, file, "\n".join(lines), Needs(float64="float64" in definitions.values()))
