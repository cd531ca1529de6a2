"""The functions that generated kernels call. plugin/primitives/generated/kernel.cc names them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tools.dtypes import DTYPES
from tools.shaders import formulas
from tools.shaders.linking.spirv_pieces import KEEP_ALIVE
from tools.shaders.variant import Export, Needs, Variant, element, shared_constants

ELEMENTS = [name for name, dtype in DTYPES.items() if 0 < dtype.size <= 8]
FORMULA_MODULES = 4  # They compile side by side.


def export(name: str, result: str, parameters: str, body: str) -> Export:
    pairs = [each.split() for each in parameters.split(",") if each]
    text = f"{body};" if result == "void" else f"return {body};"
    return Export(name, result, tuple((kind, name) for kind, name in pairs), text)


def indices() -> Iterator[Export]:
    operators = {"add": "+", "subtract": "-", "multiply": "*", "shift": ">>", "mask": "&"}
    operators["either"] = "|"
    for name, operator in operators.items():
        yield export(name, "uint", "uint a, uint b", f"a {operator} b")
    yield export("least", "uint", "uint a, uint b", "min(a, b)")
    yield export("below", "bool", "uint a, uint b", "a < b")
    yield export("both", "bool", "bool a, bool b", "a && b")
    yield export("or_zero", "uint", "bool condition, uint a", "condition ? a : 0")
    yield export(
        "quotient",
        "uint",
        "uint n, uint magic, uint shift",
        "tfdml::Divisor(0, magic, shift, 0).divide(n)",
    )


def accesses() -> Iterator[Export]:
    """By the number of bytes. Up to eight travel as a uint2."""
    yield export("bits", "uint2", "uint low, uint high", "uint2(low, high)")
    yield export("lane.1", "uint2", "uint2 all, uint i", "uint2(all.x >> 8 * i & 0xff, 0)")
    yield export(
        "lane.2", "uint2", "uint2 all, uint i", "uint2(all[i / 2] >> i % 2 * 16 & 0xffff, 0)"
    )
    yield export("lane.4", "uint2", "uint4 all, uint i", "uint2(all[i], 0)")
    yield export("lane.8", "uint2", "uint4 two, uint i", "i % 2 == 0 ? two.xy : two.zw")
    four = "uint2 a, uint2 b, uint2 c, uint2 d"
    yield export("pack.1", "uint2", four, "uint2(a.x | b.x << 8 | c.x << 16 | d.x << 24, 0)")
    yield export("pack.2", "uint2", four, "uint2(a.x | b.x << 16, c.x | d.x << 16)")
    yield export("pack.4", "uint4", four, "uint4(a.x, b.x, c.x, d.x)")
    yield export("pack.8", "uint4", "uint2 a, uint2 b", "uint4(a, b)")
    kinds = {"1": "Bits8", "2": "PackedBits16", "2n": "Bits16", "4": "Bits32"}
    for slot in range(slots()):
        words, stored = f"t{slot}_words", "uint byte, uint2 bits"
        for size, kind in kinds.items():
            tensor = f"Tensor<{kind}>({words}, byte)"
            yield export(f"load.{size}.{slot}", "uint2", "uint byte", f"{tensor}.load(0)")
            yield export(f"store.{size}.{slot}", "void", stored, f"{tensor}.store(0, bits)")
        yield export(f"load.8.{slot}", "uint2", "uint byte", f"{words}.LoadAligned<uint2>(byte)")
        yield export(f"store.8.{slot}", "void", stored, f"{words}.StoreAligned<uint2>(byte, bits)")
        yield export(f"load.16.{slot}", "uint4", "uint byte", f"load_words({words}, byte)")
        yield export(
            f"store.16.{slot}", "void", "uint byte, uint4 bits", f"store_words({words}, byte, bits)"
        )


def slots() -> int:
    """The error flag may follow the last tensor."""
    return shared_constants("shaders/launch.h")["kMaxTensors"] + 1


def conversions() -> Iterator[Export]:
    kinds = {dtype: element(dtype) for dtype in ELEMENTS}
    kinds |= {"float16": "PackedFloat16", "float16n": "NativeFloat16"}
    for name, kind in kinds.items():
        value = DTYPES[name.removesuffix("n")].value_type
        rounded = "nearest_half(x)" if name == "float16" else f"{kind}.decode({kind}.encode(x))"
        yield export(f"decode.{name}", value, "uint2 bits", f"{kind}.decode(bits)")
        yield export(f"encode.{name}", "uint2", f"{value} x", f"{kind}.encode(x)")
        yield export(f"round.{name}", value, f"{value} x", rounded)
    yield export("quad", "float4", "float a, float b, float c, float d", "float4(a, b, c, d)")
    yield export("lane", "float", "float4 all, uint i", "all[i]")


def joins(suffix: str) -> Iterator[Export]:
    """Those that joins.slang has a partial result for."""
    team = "uint local, uint spacing, uint size"
    folds = {dtype: ("AddV2", "Maximum", "Minimum") for dtype in ("int32", "int64", "float64")}
    folds |= dict.fromkeys(("float32", "quad"), folds["int32"])
    for dtype, names in {**folds, "bool": ("LogicalOr", "LogicalAnd")}.items():
        value = "float4" if dtype == "quad" else DTYPES[dtype].value_type
        for fold in names:
            joined = f"join_team({fold}_{dtype}(x), local, spacing, size).value"
            yield export(f"join.{fold}.{dtype}{suffix}", value, f"{value} x, {team}", joined)
    yield export(f"number_threads{suffix}", "uint", "uint index", "number_by_subgroup(index)")


def module(name: str, head: str, exports: Iterable[Export], needs: Needs) -> Variant:
    """A shader that calls each function, so that none is dropped."""

    def argument(kind: str) -> str:
        return "kept.Load(0) != 0" if kind == "bool" else f"kept.Load<{kind}>(0)"

    def use(each: Export) -> str:
        call = f"{each.symbol}({', '.join(argument(kind) for kind, _ in each.parameters)})"
        if each.result == "void":
            return f"{call};"
        return f"kept.Store(0, {f'uint({call})' if each.result == 'bool' else call});"

    exports = tuple(exports)
    lines = [
        head,
        # Slang would inline a function that is one instruction. The call is dropped with the rest.
        f"groupshared uint calls; void {KEEP_ALIVE}() {{ calls++; }}",
        *(replace(each, body=f"{KEEP_ALIVE}();\n{each.body}").definition for each in exports),
        f"#define USE_ALL {' '.join(map(use, exports))}",
    ]
    return Variant(f"library.{name}", "library.slang", "\n".join(lines), needs, exports=exports)


def modules() -> list[Variant]:
    every = Needs(sixteen_bit=True, float64=True)
    tensors = "\n".join(f"TENSOR({slot}, Uint32, t{slot})" for slot in range(slots()))
    functions = list(
        dict.fromkeys(each for formula in formulas.all_formulas() for each in formula.functions)
    )
    return [
        module("memory", tensors, [*indices(), *accesses(), *conversions()], every),
        module("joins", "#define JOINS", joins(""), every),
        module("shuffles", "#define JOINS", joins(".subgroups"), replace(every, subgroups=True)),
        *(
            module(f"formulas{i}", formulas.PRELUDE, functions[i::FORMULA_MODULES], every)
            for i in range(FORMULA_MODULES)
        ),
    ]
