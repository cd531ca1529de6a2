#include "fusion/grouping/fusible.h"

#include "graph/proven_shapes.h"
#include "graph/static_shapes.h"
#include "primitives/fused/interpreter.h"

namespace tfdml::fusion {
namespace {

constexpr double kUnknownSize = 32, kUnknownElements = 1 << 20;
constexpr size_t kLongestSearchForARead = 32;

bool is_held(DType dtype) { return is_shader_float(dtype) || dtype == DType::kBool; }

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
  DType dtype = input_dtype(node, part, 1);
  if (!is_held(dtype) || !is_held(result_dtype(node, part)) || says("Truncate", true) ||
      says("incompatible_shape_error", false) ||
      (attributes.has("data_format") && attributes.text("data_format") != "NHWC")) {
    return false;
  }
  if (const Dims* shape = part.reduces() ? static_shape(graph, node.inputs[0]) : nullptr) {
    return shape->size() <= kMaxWalkRank;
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

std::optional<float> scalar_constant(const Graph& graph, Edge edge) {
  std::optional<KnownTensor> known = known_tensor(graph, edge);
  if (!known || !is_shader_float(known->dtype) || !known->shape.empty()) return std::nullopt;
  return static_cast<float>(known->values[0]);
}

bool is_literal(const Graph& graph, const GraphNode& node, const Part& part, int index) {
  return index == part.sizes_input() ? known_integers(graph, node.inputs[index]).has_value()
                                     : scalar_constant(graph, node.inputs[index]).has_value();
}

// The logical ops have no attribute for it.
DType input_dtype(const GraphNode& node, const Part& part, int index) {
  if (part.role == Role::kSelect && index == 0) return DType::kBool;
  for (const char* name : {"T", "SrcT", "dtype"}) {
    if (node.attributes.has(name)) return node.attributes.dtype(name);
  }
  return DType::kBool;
}

DType result_dtype(const GraphNode& node, const Part& part) {
  if (part.role == Role::kCast) return node.attributes.dtype("DstT");
  bool is_predicate = part.formula && fusible_formulas()[find_formula(part.formula)].is_predicate;
  return is_predicate ? DType::kBool : input_dtype(node, part, 1);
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
  for (const GraphNode& node : graph.nodes) {
    Part part = part_of(node.op);
    parts.push_back(part.role != Role::kNone && can_play(graph, node, part) ? part : Part{});
  }
  return parts;
}

}  // namespace tfdml::fusion
