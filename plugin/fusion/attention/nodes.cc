#include "fusion/attention/nodes.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "base/error.h"
#include "tf/messages/proto.h"

namespace tfdml::fusion {
namespace {

constexpr size_t kMostKnownValues = 8;

double value_of_bits(DType dtype, int64_t bits) {
  auto word = static_cast<uint32_t>(bits);
  if (dtype == DType::kFloat32) return std::bit_cast<float>(word);
  if (dtype == DType::kBfloat16) return std::bit_cast<float>(word << 16);
  if (dtype == DType::kInt32) return static_cast<int32_t>(word);
  if (dtype != DType::kFloat16) return static_cast<double>(bits);
  int exponent = word >> 10 & 31, fraction = word & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent     ? std::ldexp(1024 + fraction, exponent - 25)
                               : std::ldexp(fraction, -24);
  return word & 0x8000 ? -size : size;
}

// The two operands' and the output's, each with at most an ellipsis before its letters.
std::array<std::string, 3> product_terms(const GraphNode& node) {
  if (node.op != "Einsum") {
    return {node.attributes.flag("adj_x") ? "...km" : "...mk",
            node.attributes.flag("adj_y") ? "...nk" : "...kn", "...mn"};
  }
  const std::string& text = node.attributes.text("equation");
  size_t comma = text.find(','), arrow = text.find("->");
  require(comma < arrow && arrow != text.npos);
  std::array terms{text.substr(0, comma), text.substr(comma + 1, arrow - comma - 1),
                   text.substr(arrow + 2)};
  bool is_open = terms[2].starts_with("...");
  for (const std::string& term : terms) {
    require(term.starts_with("...") == is_open);
    for (size_t i = is_open ? 3 : 0; i < term.size(); ++i) {
      require(std::isalpha(static_cast<unsigned char>(term[i])) && term.rfind(term[i]) == i);
    }
  }
  return terms;
}

}  // namespace

// The field numbers are those of tensor.proto.
std::optional<KnownTensor> known_tensor(const Graph& graph, Edge edge) {
  static const std::map<DType, uint32_t> value_fields{
      {DType::kFloat32, 5}, {DType::kInt32, 7},    {DType::kInt64, 10},
      {DType::kBool, 11},   {DType::kFloat16, 13}, {DType::kBfloat16, 13}};
  const GraphNode& node = graph.nodes[edge.node];
  // A session may feed a node that it keeps.
  if (node.op != "Const" || node.is_fetched) return std::nullopt;
  proto::Message tensor(node.value);
  auto dtype = static_cast<DType>(tensor.integer(1));
  if (!value_fields.contains(dtype)) return std::nullopt;
  KnownTensor known;
  for (std::string_view size : tensor.message(2).all_bytes(2)) {
    known.shape.push_back(proto::Message(size).integer(1));
  }
  uint32_t field = value_fields.at(dtype);
  std::string_view content = tensor.bytes(4);
  size_t size = size_of(dtype), count = product(known.shape);
  if (std::max(content.size(), tensor.bytes(field).size()) > 10 * kMostKnownValues)
    return std::nullopt;
  for (; content.size() >= size; content.remove_prefix(size)) {
    int64_t bits = 0;
    std::memcpy(&bits, content.data(), size);
    known.values.push_back(value_of_bits(dtype, bits));
  }
  if (dtype == DType::kFloat32) {
    for (float value : tensor.all_floats(field)) known.values.push_back(value);
  } else {
    for (int64_t bits : tensor.all_integers(field))
      known.values.push_back(value_of_bits(dtype, bits));
  }
  // The last value stands for those that are left out, and no value for zeros.
  if (known.values.empty()) known.values = {0};
  if (count <= kMostKnownValues) {
    known.values.resize(count, double{known.values.back()});
  } else if (known.values.size() > 1) {
    return std::nullopt;
  }
  return known;
}

std::optional<double> known_scalar(const Graph& graph, Edge edge) {
  std::optional<KnownTensor> known = known_tensor(graph, edge);
  return known && known->shape.empty() ? std::optional(known->values[0]) : std::nullopt;
}

std::optional<Dims> known_integers(const Graph& graph, Edge edge) {
  std::optional<KnownTensor> known = known_tensor(graph, edge);
  if (!known || known->shape.size() > 1 || product(known->shape) != std::ssize(known->values)) {
    return std::nullopt;
  }
  Dims integers;
  for (double value : known->values) integers.push_back(std::llround(value));
  return integers;
}

std::string labels_in(std::string labels, const std::string& others, bool present) {
  std::erase_if(labels, [&](char label) { return has_label(others, label) != present; });
  return labels;
}

std::optional<std::string> transposed_labels(const Graph& graph, const GraphNode& transpose,
                                             const std::string& labels, bool backwards) {
  if (transpose.op != "Transpose") return std::nullopt;
  std::optional<Dims> order = known_integers(graph, transpose.inputs.at(1));
  if (!order || order->size() != labels.size()) return std::nullopt;
  std::string result = labels;
  for (int64_t axis = 0; axis < std::ssize(labels); ++axis) {
    if (std::ranges::count(*order, axis) != 1) return std::nullopt;
  }
  for (size_t axis = 0; axis < labels.size(); ++axis) {
    size_t source = (*order)[axis];
    result[backwards ? source : axis] = labels[backwards ? axis : source];
  }
  return result;
}

bool is_batched_product(const GraphNode& node) {
  return node.is_one_of({"BatchMatMulV2", "Einsum"}) && node.data_inputs() == 2;
}

std::vector<int> products_behind(const Graph& graph, Edge edge) {
  std::vector<int> seen{edge.node}, products;
  for (size_t next = 0; next < seen.size() && next < 32; ++next) {
    const GraphNode& node = graph.nodes[seen[next]];
    if (is_batched_product(node)) products.push_back(seen[next]);
    bool is_unary = node.is_one_of({"Cast", "Identity", "Transpose", "Reshape", "Sum"});
    if (!is_unary && !node.is_one_of({"Mul", "RealDiv", "Add", "AddV2", "Sub", "SelectV2"}))
      continue;
    for (int i = node.op == "SelectV2"; i < (is_unary ? 1 : node.data_inputs()); ++i) {
      if (!std::ranges::count(seen, node.inputs[i].node)) seen.push_back(node.inputs[i].node);
    }
  }
  return products;
}

int first_operand_rank(const GraphNode& product, int rank) {
  auto [first, second, output] = product_terms(product);
  return static_cast<int>(first.size() + (output.starts_with('.') ? rank - output.size() : 0));
}

LabelledProduct label_product(const GraphNode& node, int side, const std::string& labels,
                              const std::string& fresh) {
  std::array terms = product_terms(node);
  LabelledProduct result;
  if (terms[2].starts_with('.')) {
    require(labels.size() + 3 >= terms[side].size());
    result.broadcastable = labels.substr(0, labels.size() + 3 - terms[side].size());
    for (std::string& term : terms) term.erase(0, 3);
  }
  const std::string &own = terms[side], &other = terms[1 - side], &output = terms[2];
  require(result.broadcastable.size() + own.size() == labels.size());
  std::map<char, char> names;
  for (size_t i = 0; i < own.size(); ++i) {
    require(has_label(other, own[i]) || has_label(output, own[i]));
    names[own[i]] = labels[result.broadcastable.size() + i];
  }
  result.other = result.output = result.broadcastable;
  for (size_t next = 0; char letter : other) {
    if (!names.contains(letter)) {
      require(has_label(output, letter) && next < fresh.size());
      names[letter] = fresh[next++];
    }
    result.other += names[letter];
  }
  for (char letter : output) {
    require(names.contains(letter));
    result.output += names[letter];
  }
  return result;
}

}  // namespace tfdml::fusion
