// What a tensor of the scores' size is, in terms of attention, and how elementwise ops change that.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "graph/graph.h"

namespace tfdml::fusion {

// A tensor that comes from outside, with a label for each axis.
struct Labelled {
  Edge edge;
  std::string labels;

  auto operator<=>(const Labelled&) const = default;
};

struct Selector {
  Labelled condition;
  bool is_inverted = false;

  auto operator<=>(const Selector&) const = default;
};

// What multiplies a term. A selector is a factor of 1 or 0, but among the scores.
struct Coefficient {
  double scale = 1;
  std::optional<Labelled> factor;
  bool divides = false;  // By the factor.
  std::set<Selector> selectors;

  // Declines a second factor.
  void multiply(const Coefficient& other);
  bool matches(const Coefficient& other) const;
};

struct Term {
  // With W the softmax, and G the product of the output's gradient and the values:
  enum class Kind {
    kScores,
    kWeights,   // W
    kIncoming,  // G
    kWeighted,  // W × G
    kMean,      // The sum of W × G over the keys
    kCentred,   // G − mean, both with the coefficient that the output gives W
    kOutgoing,  // W × (G − mean), the gradient of the softmax's input
  };

  Kind kind;
  std::string labels;
  Coefficient coefficient = {};
  // Of the scores.
  std::optional<Labelled> bias = {};
  double bias_sign = 1, shift = 0, fill = 0;
  DType bias_rounding = DType::kFloat32;
  // It has been through a Sum over unknown axes. Only a Reshape to the scores' shape may take it,
  // and that succeeds only if nothing was summed.
  bool is_loose = false;

  bool is_affine() const { return bias || shift != 0 || !coefficient.selectors.empty(); }
};

// The result of an elementwise node, given the terms among its inputs. It declines any other node,
// and any result that is no term. A node whose work the term takes over is added to `bypassed`.
Term apply_elementwise(const Graph& graph, const GraphNode& node,
                       const std::vector<const Term*>& inputs, const Coefficient& of_output,
                       std::set<int>& bypassed);

}  // namespace tfdml::fusion
