// From the nodes of a graph to the steps of a program.
#pragma once

#include <map>
#include <vector>

#include "fusion/program/program.h"
#include "graph/graph.h"
#include "runtime/device.h"

namespace tfdml::fusion {

// Builds the fused op for some fusible nodes, added with producers first. A product comes before
// all others, so that its operands are inputs.
class Translation {
 public:
  explicit Translation(const Graph& graph) : graph_(graph) {}

  void add(int node, const Part& part);
  // The tensors that it takes from other nodes.
  const std::vector<Edge>& inputs() const { return inputs_; }
  // Makes the value of a node that was added an output, and gives its port.
  int add_output(int node);
  GraphNode fused_node(const GraphNode& namesake) const;
  // Starts to compile its kernels, if the shapes of its inputs can be guessed.
  void rehearse(Device& device, const GraphNode& fused) const;

 private:
  int append(Step step);
  int operand(Edge edge, DType dtype);
  void take_sizes(Edge edge, Step& step);
  void wait_as(const GraphNode& node);

  const Graph& graph_;
  Program program_;
  std::map<Edge, int> steps_, given_;  // Of the nodes that were added, and of those outside.
  std::vector<Edge> variables_, inputs_, sizes_, controls_;
  std::vector<DType> input_dtypes_;
};

}  // namespace tfdml::fusion
