// From the nodes of a graph to the steps of a program.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "fusion/program.h"
#include "graph/graph.h"

namespace tfdml::fusion {

// The value of a constant that becomes part of a program.
std::optional<float> scalar_constant(const GraphNode& node);
bool is_fusible(const GraphNode& node);
// Whether a fused op can take this node's input in place of its output.
bool is_repetition(const GraphNode& node);
inline bool is_read(const GraphNode& node) { return node.op == "ReadVariableOp"; }
inline bool is_update(const GraphNode& node) {
  return node.op == "AssignAddVariableOp" || node.op == "AssignSubVariableOp";
}

// Builds the fused op for some fusible nodes, added with producers first.
class Translation {
 public:
  // The `repetitions` are nodes whose work the op takes over too.
  Translation(const Graph& graph, const std::set<int>& repetitions)
      : graph_(graph), repetitions_(repetitions) {}

  void add(int node);
  // Makes the value of a node that was added an output, and gives its port.
  int output_port(int node);
  GraphNode fused_node(const GraphNode& namesake) const;

 private:
  int append(Step step);
  int operand(Edge edge, DType dtype);
  int variable(Edge handle);
  int translate(const GraphNode& node);

  const Graph& graph_;
  const std::set<int>& repetitions_;
  Program program_;
  std::map<Edge, int> steps_;
  std::vector<Edge> variables_, inputs_, sizes_, controls_;
  std::vector<DType> input_dtypes_;
};

}  // namespace tfdml::fusion
