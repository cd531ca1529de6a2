#include "fusion/grouping/fusible.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "graph/static_shapes.h"
#include "primitives/fused/interpreter.h"
#include "tf/messages/proto.h"

namespace tfdml::fusion {
namespace {

// Of tensor.proto.
enum TensorField : uint32_t { kDtype = 1, kShape, kContent = 4, kFloats, kInts = 7, kHalves = 13 };

constexpr double kUnknownSize = 32, kUnknownElements = 1 << 20;
constexpr size_t kLongestSearchForARead = 32;

bool is_held(DType dtype) { return is_shader_float(dtype) || dtype == DType::kBool; }

float widened(DType dtype, uint32_t bits) {
  if (dtype == DType::kBfloat16) return std::bit_cast<float>(bits << 16);
  int exponent = bits >> 10 & 31, mantissa = bits & 1023;
  float size = exponent == 31 ? (mantissa ? NAN : INFINITY)
                              : std::ldexp(static_cast<float>(mantissa + (exponent ? 1024 : 0)),
                                           std::max(exponent, 1) - 25);
  return bits >> 15 & 1 ? -size : size;
}

// An assignment is done in place, so the variable must exist and keep its shape. Both hold if the
// value is computed from a read of it, and has that read's shape.
bool rewrites_what_was_read(const Graph& graph, const GraphNode& assignment) {
  const Dims* shape = static_shape(graph, assignment.inputs[1]);
  if (!shape || std::ranges::any_of(*shape, [](int64_t size) { return size < 0; })) return false;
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

std::optional<float> scalar_constant(const GraphNode& node) {
  if (node.op != "Const" || node.is_fetched) return std::nullopt;
  proto::Message tensor(node.value);
  auto dtype = static_cast<DType>(tensor.integer(kDtype));
  if (!is_shader_float(dtype) || !tensor.bytes(kShape).empty()) return std::nullopt;
  if (dtype == DType::kFloat32) {
    std::vector<float> values = tensor.all_floats(tensor.has(kContent) ? kContent : kFloats);
    return values.empty() ? 0 : values[0];
  }
  Dims values = tensor.all_integers(kHalves);
  auto bits = static_cast<uint16_t>(values.empty() ? 0 : values[0]);
  tensor.bytes(kContent).copy(reinterpret_cast<char*>(&bits), sizeof bits);
  return widened(dtype, bits);
}

std::optional<Dims> constant_sizes(const GraphNode& node) {
  constexpr int64_t kHighestRank = 254;
  if (node.op != "Const" || node.is_fetched) return std::nullopt;
  proto::Message tensor(node.value);
  std::vector<std::string_view> axes = tensor.message(kShape).all_bytes(2);
  int64_t count = axes.empty() ? 1 : proto::Message(axes[0]).integer(1);
  if (static_cast<DType>(tensor.integer(kDtype)) != DType::kInt32 || axes.size() > 1 || count < 0 ||
      count > kHighestRank) {
    return std::nullopt;
  }
  Dims given = tensor.all_integers(kInts);
  std::vector<int32_t> values(given.begin(), given.end());
  values.resize(count, values.empty() ? 0 : values.back());
  tensor.bytes(kContent).copy(reinterpret_cast<char*>(values.data()), count * sizeof(int32_t));
  return Dims(values.begin(), values.end());
}

bool is_literal(const Graph& graph, const GraphNode& node, const Part& part, int index) {
  const GraphNode& source = graph.nodes[node.inputs[index].node];
  if (node.inputs[index].is_control()) return false;
  return index == part.sizes_input() ? constant_sizes(source).has_value()
                                     : scalar_constant(source).has_value();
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
