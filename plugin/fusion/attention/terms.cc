#include "fusion/attention/terms.h"

#include <cmath>

#include "base/error.h"
#include "fusion/attention/nodes.h"

namespace tfdml::fusion {
namespace {

using TermKind = Term::Kind;

Term product_of_terms(Term a, Term b) {
  if (b.kind == TermKind::kWeights) std::swap(a, b);
  require(a.kind == TermKind::kWeights && a.labels == b.labels);
  require(b.kind == TermKind::kIncoming || b.kind == TermKind::kCentred);
  b.kind = b.kind == TermKind::kIncoming ? TermKind::kWeighted : TermKind::kOutgoing;
  b.coefficient.multiply(a.coefficient);
  return b;
}

Term scaled_term(const Graph& graph, const GraphNode& node, Term term, Edge operand,
                 std::set<int>& bypassed) {
  require(term.kind != TermKind::kScores || !term.is_affine());
  const GraphNode& source = graph.nodes[operand.node];
  bool divides = node.op == "RealDiv";
  Coefficient by;
  if (std::optional<double> value = known_scalar(graph, operand)) {
    by.scale = divides ? 1 / *value : *value;
    require(std::isnormal(static_cast<float>(by.scale)));
  } else if (!divides && term.kind != TermKind::kScores && source.op == "Cast" &&
             source.has_dtype("SrcT", DType::kBool) && !source.is_fetched) {
    by.selectors = {{{source.inputs[0], term.labels}}};
    bypassed.insert(operand.node);
  } else {
    require(term.kind == TermKind::kScores || term.kind == TermKind::kOutgoing);
    by.factor = {operand, term.labels};
    by.divides = divides;
  }
  require(term.kind != TermKind::kMean || by.selectors.empty());
  term.coefficient.multiply(by);
  return term;
}

Term biased_term(const Graph& graph, const GraphNode& node, Term term, Edge operand) {
  require(term.kind == TermKind::kScores && term.coefficient.selectors.empty());
  double sign = node.op == "Sub" ? -1 : 1;
  if (std::optional<double> value = known_scalar(graph, operand)) {
    term.shift += sign * *value;
  } else {
    require(!term.bias);
    term.bias = {operand, term.labels};
    term.bias_sign = sign;
  }
  if (term.bias_rounding == DType::kFloat32) term.bias_rounding = node.attributes.dtype("T");
  return term;
}

Term selected_term(const Graph& graph, const GraphNode& node, Term term, bool is_inverted) {
  std::optional<double> fill = known_scalar(graph, node.inputs[is_inverted ? 1 : 2]);
  bool is_free = term.kind == TermKind::kScores && term.coefficient.selectors.empty();
  require(term.kind != TermKind::kMean);
  require(fill && !std::isnan(*fill) && (is_free || *fill == term.fill));
  term.fill = *fill;
  term.coefficient.selectors.insert({{node.inputs[0], term.labels}, is_inverted});
  return term;
}

}  // namespace

void Coefficient::multiply(const Coefficient& other) {
  scale *= other.scale;
  selectors.insert(other.selectors.begin(), other.selectors.end());
  if (!other.factor) return;
  require(!factor);
  factor = other.factor;
  divides = other.divides;
}

bool Coefficient::matches(const Coefficient& other) const {
  return std::abs(scale - other.scale) <= 1e-6 * std::abs(scale) && factor == other.factor &&
         divides == other.divides && selectors == other.selectors;
}

Term apply_elementwise(const Graph& graph, const GraphNode& node,
                       const std::vector<const Term*>& inputs, const Coefficient& of_output,
                       std::set<int>& bypassed) {
  if (node.op == "Identity") return *inputs[0];
  if (node.op == "Cast") {
    DType dtype = node.attributes.dtype("DstT");
    require(is_shader_float(dtype) && !node.attributes.flag("Truncate"));
    // A narrower type could swamp the scores with their bias, or make the fill infinite.
    require(dtype == DType::kFloat32 || inputs[0]->kind != TermKind::kScores ||
            !inputs[0]->is_affine());
    return *inputs[0];
  }
  if (node.op == "SelectV2") {
    require(!inputs[0]);
    return selected_term(graph, node, *inputs[inputs[1] ? 1 : 2], !inputs[1]);
  }
  require(node.is_one_of({"Mul", "RealDiv", "Add", "AddV2", "Sub"}));
  if (inputs[0] && inputs[1]) {
    const Term &a = *inputs[0], &b = *inputs[1];
    if (node.op == "Mul") return product_of_terms(a, b);
    require(node.op == "Sub" && a.kind == TermKind::kIncoming && b.kind == TermKind::kMean);
    require(a.labels == b.labels && a.coefficient.matches(of_output) &&
            b.coefficient.matches(of_output));
    return {TermKind::kCentred, a.labels};
  }
  int side = inputs[0] ? 0 : 1;
  require(side == 0 || !node.is_one_of({"RealDiv", "Sub"}));
  Edge operand = node.inputs[1 - side];
  return node.is_one_of({"Mul", "RealDiv"})
             ? scaled_term(graph, node, *inputs[side], operand, bypassed)
             : biased_term(graph, node, *inputs[side], operand);
}

}  // namespace tfdml::fusion
