"""Writes the C++ table from which the op table's kernels are registered."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from tools.generated import write_if_changed
from tools.op_table import INT32_OPS, MAPS, OPS
from tools.op_table.built_in import BUILT_IN_TRAITS, FUSED_BUILT_INS
from tools.op_table.rows import Op, Types
from tools.op_table.traits import Bounds, Trait, cpp_name, header


def braces(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def quoted(names: Iterable[str]) -> str:
    return braces(f'"{name}"' for name in names)


def mask(dtypes: Types) -> str:
    return " | ".join(f"bit(DType::k{dtype.capitalize()})" for dtype in dtypes)


# These depend on shapes alone, and so are planned once: see plugin/tf/kernel/replay.h.
REPLAYED = """
    add_n arg_reduction average_pooling_gradient batched_matrix_product bias_add bias_gradient cast
    clip_by_value concat_axis_last convolution convolution_filter_gradient
    convolution_input_gradient cross_entropy cumulative draw_classes einsum equality fill_shape
    fused_batch_norm fused_batch_norm_gradient general_convolution map_op matrix_product
    max_pooling_gradient ones_like pack pad pooling random_from_counter random_from_stream
    recurrent_layer recurrent_layer_gradient reduction select softmax strided_slice_gradient
    summed_product tile transpose zeros_like
""".split()  # noqa: SIM905


def function(body: str) -> str:
    return f"[](Context& context) {{ {body}; }}"


def kernel(op: Op) -> str:
    code = f"ops::{op.kernel}"
    if op.kernel == "map_op":
        row = MAPS[op.name]
        flags = [str(flag).lower() for flag in (row.broadcasts, row.divides)]
        code = function(f"ops::map_op(context, {braces([*flags, quoted(row.scalars)])})")
    return function(f"replay(context, {code})") if op.kernel in REPLAYED else code


def constraints(op: Op) -> dict[str, Types]:
    return {**({op.attr: op.types} if op.types else {}), **op.also}


def description(op: Op) -> str:
    """JSON, as a C++ literal. There is one for each op, as MSVC limits a literal's length."""
    row = {"name": op.name, "where": op.where, "constraints": constraints(op)}
    return json.dumps(json.dumps(row))


def table_row(op: Op) -> str:
    entries = braces(braces([f'"{name}"', mask(types)]) for name, types in constraints(op).items())
    return braces([f'"{op.name}"', kernel(op), braces([entries]), quoted(op.host)])


def fusion_parts() -> Iterator[str]:
    parts = FUSED_BUILT_INS | {op.name: op.fusion for op in OPS if op.fusion}
    for name, part in parts.items():
        formula = f'"{part.formula}"' if part.formula else "nullptr"
        fields = [f"Role::k{part.role}", formula, f"Fold::k{part.fold}", quoted(part.scalars)]
        yield braces([f'"{name}"', braces(fields)])


def trait_rows() -> Iterator[str]:
    traits = dict(BUILT_IN_TRAITS)
    for op in OPS:  # No kernel of ours waits for another op.
        traits[op.name] = traits.get(op.name, Trait.NEVER_SIGNALS) | op.traits
    bounds = {op.name: op.bounds for op in OPS if op.bounds is not Bounds.UNKNOWN}
    for name, each in traits.items():
        rule = cpp_name(bounds.get(name, Bounds.UNKNOWN))
        yield braces([f'"{name}"', braces([str(each.value), f"BoundsRule::{rule}"])])


def table_source() -> str:
    kernels = sorted({op.kernel for op in OPS} - {"map_op"})
    lines = [
        '#include "fusion/program/roles.h"',
        '#include "ops/maths/map_op.h"',
        '#include "tf/kernel/kernels.h"',
        '#include "tf/kernel/op_list.h"',
        '#include "tf/kernel/op_traits.h"',
        '#include "tf/kernel/replay.h"',
        "#include <unordered_map>",
        "namespace tfdml {",
        *(f"namespace ops {{ void {name}(Context&); }}" for name in kernels),
        "namespace {",
        "constexpr uint32_t bit(DType dtype) { return 1u << static_cast<int>(dtype); }",
        "constexpr KernelRow kRows[] = {",
        *(f"{table_row(op)}," for op in OPS),
        "};",
        "constexpr KernelRow kInt32Rows[] = {",
        *(f"{table_row(op)}," for op in INT32_OPS),
        "};",
        "constexpr const char* kDescriptions[] = {",
        *(f"{description(op)}," for op in OPS),
        "};",
        "}",
        "std::string op_list() {",
        "  std::string text;",
        "  for (const char* row : kDescriptions) (text += text.empty() ? '[' : ',') += row;",
        "  return text + ']';",
        "}",
        "std::span<const KernelRow> kernel_table() { return kRows; }",
        "std::span<const KernelRow> int32_kernel_table() { return kInt32Rows; }",
        "OpTraits traits_of(std::string_view op) {",
        "  static const auto& all = *new std::unordered_map<std::string_view, OpTraits>{",
        *(f"{row}," for row in trait_rows()),
        "  };",
        "  auto found = all.find(op);",
        "  return found == all.end() ? OpTraits{} : found->second;",
        "}",
        "fusion::Part fusion::part_of(std::string_view op) {",
        "  static const auto& parts = *new std::map<std::string_view, Part>{",
        *(f"{row}," for row in fusion_parts()),
        "  };",
        "  auto found = parts.find(op);",
        "  return found == parts.end() ? Part{} : found->second;",
        "}",
        "}",
    ]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("traits", type=Path, help="where to write the header of traits")
    arguments = parser.parse_args()
    write_if_changed(arguments.output, table_source())
    write_if_changed(arguments.traits, header())


if __name__ == "__main__":
    main()
