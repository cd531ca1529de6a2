// Which nodes of a graph a fused op can take over.
#pragma once

#include <optional>

#include "fusion/program/program.h"
#include "graph/constants.h"

namespace tfdml::fusion {

std::optional<double> scalar_constant(const Graph& graph, Edge edge);
// Whether input `index` of a node that plays this part is a constant that becomes part of a
// program.
bool is_literal(const Graph& graph, const GraphNode& node, const Part& part, int index);

DType input_dtype(const GraphNode& node, const Part& part, int index);
// But for its operands and its sizes.
Step step_of(const GraphNode& node, const Part& part);
// From the static shape, with a guess for what that leaves open. Only speed may depend on it.
double estimated_elements(const Graph& graph, Edge edge);

// For each node. The role is kNone where it cannot be fused.
std::vector<Part> parts_of(const Graph& graph);

}  // namespace tfdml::fusion
