"""The C++ tables of pieces, of the library's functions and of formulas."""

from collections.abc import Iterator
from itertools import accumulate

from tools.shaders import cache
from tools.shaders.formulas import all_formulas
from tools.shaders.linking import hlsl_pieces, library, spirv_pieces
from tools.shaders.targets import Hlsl, Spirv
from tools.shaders.variant import Variant

TEMPLATE_EXPORTS = ("parameter", "tensor_offset", "fault_code", "flag_offset")


class Linkables:
    """The library, and the templates, cut up. HLSL is only for builds with Direct3D 12."""

    def __init__(self, templates: list[Variant], with_hlsl: bool) -> None:
        self.spirv, self.hlsl = spirv_pieces.Pieces(), hlsl_pieces.Pieces()
        self.functions: dict[str, str] = {}
        self.of_template: dict[Variant, list[str]] = {}
        variants = library.modules() + templates
        portable = [each for each in variants if with_hlsl and each.has_hlsl]
        texts = dict(zip(portable, cache.compile_variants(portable, Hlsl())))
        for variant, code in zip(variants, cache.compile_variants(variants, Spirv())):
            own = ("main", *variant.holes, *variant.helpers, *TEMPLATE_EXPORTS)
            symbols = {each.symbol: each.name for each in variant.exports} or dict(zip(own, own))
            first = self.spirv.add(code, list(symbols), variant.holes)
            second = dict.fromkeys(symbols, 0)
            if variant in texts:
                prefix = variant.name.replace(".", "_") + "_" if variant.exports else ""
                second = self.hlsl.add(texts[variant].decode(), list(symbols), prefix)
            rows = {name: f'{{"{name}", {first[s]}, {second[s]}}}' for s, name in symbols.items()}
            if variant.exports:
                self.functions |= rows
            else:
                self.of_template[variant] = list(rows.values())

    def source(self) -> Iterator[str]:
        for name, pieces in (("Spirv", self.spirv.all), ("Hlsl", self.hlsl.all)):
            words = ",\n".join(",".join(map(str, piece)) for piece in pieces)
            starts = ",".join(map(str, accumulate(map(len, pieces), initial=0)))
            yield f"const uint32_t k{name}Words[] = {{{words or 0}}};"
            yield f"const uint32_t k{name}Starts[] = {{{starts}}};"
        names = sorted(self.functions)
        yield "const hal::Function kFunctions[] = {"
        yield from (f"{self.functions[name]}," for name in names)
        yield "};"
        yield "const Formula kFormulas[] = {"
        yield from formula_rows({name: index for index, name in enumerate(names)})
        yield "};"


def formula_rows(numbers: dict[str, int]) -> Iterator[str]:
    """Each as a Formula of plugin/primitives/generated/routine.h."""
    for each in all_formulas():
        dtypes = (
            f"DType::k{dtype.capitalize()}" for dtype in (each.dtype, *each.inputs, *each.outputs)
        )
        functions = ", ".join(str(numbers[function.name]) for function in each.functions)
        yield (
            f'{{"{each.name}", {next(dtypes)}, {len(each.inputs)}, {len(each.outputs)}, '
            f"{each.constants}, {each.takes_position:d}, {each.can_fault:d}, "
            f"{{{', '.join(dtypes)}}}, {{{functions}}}}},"
        )
