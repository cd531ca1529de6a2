"""The dtypes that the plugin knows. Run as a program, this writes the C++ form of the table."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from tools.generated import write_if_changed


@dataclass(frozen=True)
class DType:
    name: str
    """As NumPy spells it."""
    code: int
    """TensorFlow's."""
    size: int
    """In bytes. Zero for a type that is not plain data."""
    exponent_bits: int = 0
    mantissa_bits: int = 0
    """Both are zero for an integer, and those of the real part for a complex number."""
    signed: bool = True
    shader_float: bool = False
    """Whether shaders do arithmetic on it, which they do in float32."""

    @property
    def accumulator(self) -> str:
        """The dtype that sums are kept in."""
        return "float32" if self.shader_float else self.name

    @property
    def value_type(self) -> str:
        """The Slang type that it is loaded into."""
        own = {"float64": "double", "int64": "int64_t", "uint32": "uint", "uint64": "uint2"}
        own |= {"bool": "bool", "complex64": "float2"}
        return own.get(self.name, "float" if self.shader_float else "int")

    @property
    def largest(self) -> float:
        """Of a float's finite values."""
        return float((2 - 2.0**-self.mantissa_bits) * 2.0**self._exponent_bias)

    @property
    def one_bits(self) -> int:
        return self._exponent_bias << self.mantissa_bits if self.exponent_bits else 1

    @property
    def extreme_bits(self) -> tuple[int, int]:
        """Of the lowest and the highest finite value."""
        if self.exponent_bits:
            sign = 1 << (self.exponent_bits + self.mantissa_bits)
            highest = sign - (1 << self.mantissa_bits) - 1
            return sign | highest, highest
        count = 1 << (8 * self.size)
        return (count // 2, max(count // 2 - 1, 0)) if self.signed else (0, count - 1)

    @property
    def _exponent_bias(self) -> int:
        return (1 << (self.exponent_bits - 1)) - 1


DTYPES = {
    row.name: row
    for row in (
        DType("float32", 1, 4, 8, 23, shader_float=True),
        DType("float16", 19, 2, 5, 10, shader_float=True),
        DType("bfloat16", 14, 2, 8, 7, shader_float=True),
        DType("float64", 2, 8, 11, 52),
        DType("complex64", 8, 8, 8, 23),
        DType("complex128", 18, 16, 11, 52),
        DType("int8", 6, 1),
        DType("int16", 5, 2),
        DType("int32", 3, 4),
        DType("int64", 9, 8),
        DType("uint8", 4, 1, signed=False),
        DType("uint16", 17, 2, signed=False),
        DType("uint32", 22, 4, signed=False),
        DType("uint64", 23, 8, signed=False),
        DType("bool", 10, 1, signed=False),
        DType("string", 7, 0),
        DType("resource", 20, 0),
        DType("variant", 21, 0),
    )
}


def header() -> str:
    """What plugin/primitives/dtype.h builds on."""

    def row(dtype: DType) -> str:
        bits = ", ".join(f"{value:#x}u" for value in (dtype.one_bits, *dtype.extreme_bits))
        return (
            f'{{DType::k{dtype.name.capitalize()}, "{dtype.name}", {dtype.size}, '
            f"{str(dtype.shader_float).lower()}, {'int' in dtype.name:d}, {bits}}},"
        )

    return "\n".join(
        [
            "#pragma once",
            "#include <cstdint>",
            "namespace tfdml {",
            "enum class DType {",
            *(f"k{dtype.name.capitalize()} = {dtype.code}," for dtype in DTYPES.values()),
            "};",
            "struct DTypeRow {",
            "DType dtype; const char* name; int64_t size; bool is_shader_float, is_integer;",
            "uint64_t one_bits, lowest_bits, highest_bits;",
            "};",
            "inline constexpr DTypeRow kDTypes[] = {",
            *map(row, DTYPES.values()),
            "};",
            "}\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    write_if_changed(parser.parse_args().output, header())


if __name__ == "__main__":
    main()
