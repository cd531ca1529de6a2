// A GraphDef that can be edited.
#pragma once

#include <algorithm>
#include <compare>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tf/kernel/op_traits.h"
#include "tf/messages/attributes.h"

namespace tfdml {

struct Edge {
  static constexpr int kControl = -1;

  int node = 0;
  int port = 0;

  bool is_control() const { return port == kControl; }
  auto operator<=>(const Edge&) const = default;
};

struct GraphNode {
  std::string name, op, device;
  std::vector<Edge> inputs;  // Data first.
  Attributes attributes;     // But for a Const's value, which can be large.
  std::string_view value;    // That TensorProto.
  std::string annotations;   // The other fields of its NodeDef, such as its full type.
  bool is_removed = false;
  // TensorFlow asks for it by name: for its outputs, or only to have it run.
  bool is_fetched = false, must_run = false;
  // A session does not say which of those it feeds. This is set where it is surely run.
  bool is_result = false;
  bool is_pinned = false;  // It must not come to wait for anything more.
  // Of its outputs: see graph/static_shapes.h. A size that is not known is negative, and two that
  // have the same number below -1 are equal.
  std::vector<PartialShape> shapes;

  int data_inputs() const;
  bool is(Trait trait) const { return has_trait(op, trait); }
  // Whether it is one of those that conditionals and loops are lowered to.
  bool routes() const {
    return is(Trait::kSwitch) || is(Trait::kMerge) || is(Trait::kEnter) || is(Trait::kExit) ||
           is(Trait::kNextIteration);
  }
  bool is_one_of(std::initializer_list<std::string_view> ops) const {
    return std::ranges::count(ops, op) > 0;
  }
  bool has_dtype(const char* attribute, DType dtype) const {
    return attributes.has(attribute) &&
           attributes.integers(attribute) == Dims{static_cast<int64_t>(dtype)};
  }
  bool is_on_gpu() const { return device.find("/device:GPU:") != std::string::npos; }
  // The CPU of the same task.
  std::string host_device() const {
    return device.substr(0, device.find("/device:")) + "/device:CPU:0";
  }
  // Keeps its name, its device and its edges.
  void become(std::string new_op, Attributes new_attributes) {
    op = std::move(new_op);
    attributes = std::move(new_attributes);
    value = {};
    annotations.clear();
  }
};

// Refers to the bytes that it was made from.
class Graph {
 public:
  explicit Graph(std::string_view bytes);
  std::string encode() const;

  std::vector<GraphNode> nodes;

  int size() const { return static_cast<int>(nodes.size()); }
  // Otherwise it is a session's, which may feed or fetch any node that it keeps.
  bool is_function() const { return std::ranges::count(nodes, "_Arg", &GraphNode::op) > 0; }
  // For each node, those that have an edge from it, once for each edge.
  std::vector<std::vector<int>> users() const;
  // Producers first, leaving out the back edges of loops. Throws if there is another cycle.
  std::vector<int> sorted() const;
  bool is_back_edge(Edge edge) const { return nodes[edge.node].is(Trait::kNextIteration); }

  // Adds a node under a name like the one it has, which no other has.
  int add(GraphNode node);
  // Beside another, and after its control inputs. `content` has the bytes of its elements.
  int add_constant(int beside, DType dtype, const Dims& shape, std::string_view content);
  // Removes a node whose work `successor` now does, or leaves a NoOp in its name if it must run.
  void retire(int node, int successor);

 private:
  std::string other_fields_;
  std::set<std::string> names_;
  std::vector<std::shared_ptr<const std::string>> added_values_;
};

}  // namespace tfdml
