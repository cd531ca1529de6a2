#include "fusion/grouping/fusible.h"

#include <cmath>

#include "base/error.h"
#include "graph/host_memory.h"
#include "graph/proven_shapes.h"
#include "graph/static_shapes.h"
#include "tf/kernel/context.h"

namespace tfdml::fusion {
namespace {

constexpr double kUnknownSize = 32, kUnknownElements = 1 << 20;
constexpr size_t kLongestSearchForARead = 32;

bool is_held(DType dtype) { return find_formula("Where", dtype); }

// The logical ops have no attribute for it.
DType variant_of(const GraphNode& node) {
  for (const char* name : {"T", "Ta", "SrcT", "dtype"}) {
    if (node.attributes.has(name)) return node.attributes.dtype(name);
  }
  return DType::kBool;
}

DType result_dtype(const GraphNode& node, const Part& part) {
  if (part.role == Role::kCast) return node.attributes.dtype("DstT");
  const Formula* formula =
      part.role == Role::kFormula ? find_formula(part.formula, variant_of(node)) : nullptr;
  return formula ? formula->result() : variant_of(node);
}

// As TensorFlow's own kernels do with int32.
bool keeps_data_on_host(HostMemory& host, const GraphNode& node, const Part& part) {
  std::vector<Port> ports = input_ports(node);
  if (part.sizes_input() >= 0) ports.erase(ports.begin() + part.sizes_input());
  std::ranges::copy(output_ports(node), std::back_inserter(ports));
  return std::ranges::any_of(ports, [&](Port port) { return host.holds(node, port); });
}

bool can_multiply(const Graph& graph, const GraphNode& node, const Part& part) {
  DType dtype = variant_of(node);
  for (int i = 0; i < node.data_inputs(); ++i) {
    if (i != part.sizes_input() && scalar_constant(graph, node.inputs[i])) return false;
  }
  auto is_alike = [&](const char* name) {
    return !node.attributes.has(name) || node.has_dtype(name, dtype);
  };
  return (is_shader_float(dtype) || dtype == DType::kFloat64) && is_alike("Tb") &&
         is_alike("Tout") && node.data_inputs() == (part.role == Role::kProduct ? 2 : 3);
}

// An assignment is done in place, so the variable must exist, and be declared to keep its shape. It
// exists if the value is computed from a read of it.
bool rewrites_what_was_read(const Graph& graph, const GraphNode& assignment) {
  std::optional<Dims> shape = declared_shape_of_variable(graph, assignment.inputs[0]);
  if (!shape) return false;
  std::vector<Edge> found{assignment.inputs[1]};
  for (size_t next = 0; next < std::min(found.size(), kLongestSearchForARead); ++next) {
    const GraphNode& source = graph.nodes[found[next].node];
    Part part = part_of(source.op);
    const Dims* own = static_shape(graph, found[next]);
    if (!own || *own != *shape) continue;
    if (part.role == Role::kRead && source.inputs[0] == assignment.inputs[0]) return true;
    if (!part.is_elementwise()) continue;
    found.insert(found.end(), source.inputs.begin(), source.inputs.begin() + source.data_inputs());
  }
  return false;
}

bool can_play(const Graph& graph, const GraphNode& node, const Part& part) {
  const Attributes& attributes = node.attributes;
  if (!node.is_on_gpu() || node.is_pinned || (node.is_fetched && !part.writes_variable())) {
    return false;
  }
  auto says = [&](const char* flag, bool value) {
    return attributes.has(flag) && attributes.flag(flag) == value;
  };
  for (const char* name : {"Tidx", "Tshape", "Tdim", "Tmultiples", "index_type"}) {
    if (attributes.has(name) && attributes.dtype(name) != DType::kInt32) return false;
  }
  if (part.multiplies()) return can_multiply(graph, node, part);
  DType dtype = variant_of(node), result = result_dtype(node, part);
  if (!is_held(dtype) || !is_held(result) || says("Truncate", true) ||
      says("incompatible_shape_error", false) ||
      (attributes.has("data_format") && attributes.text("data_format") != "NHWC")) {
    return false;
  }
  if (part.role == Role::kCast) {
    return dtype == result || find_formula(concat("CastTo_", name_of(result)), dtype);
  }
  if ((part.formula && !find_formula(part.formula, dtype)) ||
      (part.reduces() && !formula_of(part.fold, total_dtype(dtype))) ||
      (is_integer(dtype) && (part.role == Role::kMean || !names_division_by_zero(node.op)))) {
    return false;
  }
  if (part.role == Role::kPack) {
    int64_t axis = attributes.has("axis") ? attributes.integer("axis") : 0;
    const Dims* shape = static_shape(graph, node.inputs[0]);
    return shape && shape->empty() && (axis == 0 || axis == -1);
  }
  if (part.role == Role::kRead || part.writes_variable()) {
    return dtype != DType::kBool &&
           (part.role != Role::kAssign || rewrites_what_was_read(graph, node));
  }
  return true;
}

}  // namespace

std::optional<double> scalar_constant(const Graph& graph, Edge edge) {
  constexpr double kLargestExactInteger = 0x1p53;
  std::optional<KnownTensor> known = known_tensor(graph, edge);
  if (!known || !known->shape.empty()) return std::nullopt;
  double value = known->values[0];
  bool is_exact = known->dtype != DType::kInt64 || std::abs(value) < kLargestExactInteger;
  return is_exact ? std::optional(value) : std::nullopt;
}

bool is_literal(const Graph& graph, const GraphNode& node, const Part& part, int index) {
  return index == part.sizes_input() ? known_integers(graph, node.inputs[index]).has_value()
                                     : scalar_constant(graph, node.inputs[index]).has_value();
}

DType input_dtype(const GraphNode& node, const Part& part, int index) {
  if (part.role == Role::kSelect && index == 0) return DType::kBool;
  DType variant = variant_of(node);
  return part.role == Role::kFormula ? find_formula(part.formula, variant)->dtypes[index] : variant;
}

Step step_of(const GraphNode& node, const Part& part) {
  Step step{.role = part.role,
            .dtype = result_dtype(node, part),
            .keeps_axes = node.attributes.flag("keep_dims"),
            .op = node.op,
            .name = part.multiplies() ? node.name : "",
            .attributes = node.attributes};
  step.attributes.erase_private();
  if (node.attributes.has("squeeze_dims")) step.sizes = node.attributes.integers("squeeze_dims");
  return step;
}

double estimated_elements(const Graph& graph, Edge edge) {
  const Dims* shape = static_shape(graph, edge);
  if (!shape) return kUnknownElements;
  double elements = 1;
  for (int64_t size : *shape) elements *= size < 0 ? kUnknownSize : static_cast<double>(size);
  return elements;
}

std::vector<Part> parts_of(const Graph& graph) {
  std::vector<Part> parts;
  HostMemory host;
  for (const GraphNode& node : graph.nodes) {
    Part part = part_of(node.op);
    bool plays = part.role != Role::kNone && can_play(graph, node, part) &&
                 !(variant_of(node) == DType::kInt32 && keeps_data_on_host(host, node, part));
    parts.push_back(plays ? part : Part{});
  }
  return parts;
}

}  // namespace tfdml::fusion
