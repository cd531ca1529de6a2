// Which nodes of a graph a fused op can take over.
#pragma once

#include <optional>

#include "fusion/program/roles.h"
#include "graph/graph.h"

namespace tfdml::fusion {

// The values of the constants that become part of a program.
std::optional<float> scalar_constant(const GraphNode& node);
std::optional<Dims> constant_sizes(const GraphNode& node);
// Whether input `index` of a node that plays this part is such a constant.
bool is_literal(const Graph& graph, const GraphNode& node, const Part& part, int index);

DType input_dtype(const GraphNode& node, const Part& part, int index);
DType result_dtype(const GraphNode& node, const Part& part);
// From the static shape, with a guess for what that leaves open. Only speed may depend on it.
double estimated_elements(const Graph& graph, Edge edge);

// For each node. The role is kNone where it cannot be fused.
std::vector<Part> parts_of(const Graph& graph);

}  // namespace tfdml::fusion
