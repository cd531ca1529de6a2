#include "fusion/attention/nodes.h"

#include <array>
#include <map>

#include "base/error.h"

namespace tfdml::fusion {
namespace {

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
