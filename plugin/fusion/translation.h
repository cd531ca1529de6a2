// From the nodes of a graph to the steps of a program.
#pragma once

#include <map>
#include <vector>

#include "fusion/graph.h"
#include "fusion/program.h"

namespace tfdml::fusion {

bool is_fusible(const GraphNode& node);
inline bool is_read(const GraphNode& node) { return node.op == "ReadVariableOp"; }
inline bool is_update(const GraphNode& node) {
  return node.op == "AssignAddVariableOp" || node.op == "AssignSubVariableOp";
}

// Builds the fused op for some fusible nodes, added with producers first.
class Translation {
 public:
  explicit Translation(const Graph& graph) : graph_(graph) {}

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
  Program program_;
  std::map<Edge, int> steps_;
  std::vector<Edge> variables_, inputs_, controls_;
  std::vector<DType> input_dtypes_;
};

}  // namespace tfdml::fusion
