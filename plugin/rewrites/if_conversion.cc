#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "graph/host_memory.h"
#include "graph/static_shapes.h"
#include "primitives/fused/interpreter.h"
#include "rewrites/passes.h"
#include "rewrites/update_if.h"
#include "tf/messages/proto.h"

namespace tfdml::rewrites {
namespace {

// Both branches will run, which must cost less than the wait that it saves.
constexpr int kMostSpeculatedOps = 24;
constexpr int64_t kMostSpeculatedValues = 4096;

bool updates_variable(const GraphNode& node) {
  return node.is_one_of(
      {"AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp", kUpdateIf});
}

// Everything that one condition switches.
class Conditional {
 public:
  Conditional(Graph& graph, Edge condition) : graph_(graph), condition_(condition) {}

  // Whether it can be converted.
  bool find_branches() {
    int ops = 0;
    for (int index : graph_.sorted()) {
      const GraphNode& node = graph_.nodes[index];
      if (node.op == "Switch" && node.inputs.at(1) == condition_) {
        if (side_of(node.inputs[0])) return false;
        switches_.insert(index);
        members_.push_back(index);
        continue;
      }
      std::set<bool> sides;
      for (Edge input : node.inputs) {
        if (auto side = side_of(input)) sides.insert(*side);
      }
      if (sides.empty()) continue;
      members_.push_back(index);
      if (node.op == "Merge") {
        if (!can_select(index)) return false;
        continue;
      }
      if (sides.size() > 1 || !can_speculate(index)) return false;
      sides_[index] = *sides.begin();
      ops += !node.is_one_of({"Const", "Identity", "NoOp", "ReadVariableOp"});
    }
    return !switches_.empty() && ops <= kMostSpeculatedOps;
  }

  void convert() {
    std::map<int, Edge> bypassed;
    std::set<int> idle;
    for (int index : members_) {
      if (graph_.nodes[index].op == "Merge") collect_if_idle(index, idle);
    }
    for (int index : members_) {
      GraphNode& node = graph_.nodes[index];
      if (idle.contains(index)) continue;
      if (node.op == "Merge") {
        if (!*side_of(node.inputs[0])) std::swap(node.inputs[0], node.inputs[1]);
        node.inputs.insert(node.inputs.begin(), condition_);
        Attributes attributes;
        attributes.set("T", node.attributes.all().at("T").encoded);
        node.become("SelectV2", attributes);
      } else if (updates_variable(node)) {
        add_condition(node, sides_.at(index));
      }
      // Values go past Switch and Identity, which would fetch a bool to the host. Order stays.
      for (int i = 0, count = node.data_inputs(); i < count; ++i) {
        auto found = bypassed.find(node.inputs[i].node);
        if (found == bypassed.end()) continue;
        node.inputs[i] = found->second;
        node.inputs.push_back({found->first, Edge::kControl});
      }
      if (node.is_one_of({"Switch", "Identity"})) {
        bypassed[index] = node.inputs[0];
        keep_only_order(node);
      }
    }
    for (int index : idle) keep_only_order(graph_.nodes[index]);
  }

 private:
  const GraphNode& node(int index) const { return graph_.nodes[index]; }

  static void keep_only_order(GraphNode& node) {
    for (Edge& input : node.inputs) input.port = Edge::kControl;
    node.become("NoOp", {});
  }

  // An inner conditional may have given it some already.
  void add_condition(GraphNode& update, bool when) const {
    Attributes attributes = update.attributes;
    std::string values = proto::integer(kFlagField, when);
    if (update.op == kUpdateIf) {
      for (int64_t inner : attributes.integers("when")) values += proto::integer(kFlagField, inner);
    } else {
      attributes.erase("validate_shape");
      attributes.set("update", proto::bytes(kTextField, update.op));
    }
    update.inputs.insert(update.inputs.begin() + 2, condition_);
    attributes.set("when", proto::bytes(kListField, values));
    attributes.set("N", proto::integer(kIntegerField, update.data_inputs() - 2));
    update.become(kUpdateIf, attributes);
  }

  std::optional<bool> side_of(Edge edge) const {
    if (switches_.contains(edge.node) && !edge.is_control()) return edge.port == 1;
    auto found = sides_.find(edge.node);
    return found == sides_.end() ? std::nullopt : std::optional(found->second);
  }

  // A Merge that only shows that a branch has run, and the Identity nodes after it.
  bool collect_if_idle(int index, std::set<int>& idle) const {
    std::set<int> found{index};
    for (int user = 0; user < graph_.size(); ++user) {
      if (std::ranges::count(node(user).inputs, Edge{index, 0}) &&
          (node(user).op != "Identity" || !collect_if_idle(user, found))) {
        return false;
      }
    }
    idle.merge(found);
    return true;
  }

  bool is_small(Edge edge) const { return has_at_most(graph_, edge, kMostSpeculatedValues); }
  static bool is_computed_on_device(DType dtype) {
    return is_shader_float(dtype) || dtype == DType::kInt64 || dtype == DType::kBool;
  }

  bool can_select(int merge) const {
    const std::vector<Edge>& inputs = node(merge).inputs;
    auto is_inside = [&](Edge input) { return side_of(input).has_value(); };
    auto takes_index = [&](const GraphNode& user) {
      return std::ranges::count(user.inputs, Edge{merge, 1}) > 0;
    };
    if (node(merge).data_inputs() != 2 || !std::ranges::all_of(inputs, is_inside) ||
        side_of(inputs[0]) == side_of(inputs[1]) ||
        std::ranges::any_of(graph_.nodes, takes_index)) {
      return false;
    }
    std::set<int> idle;
    return collect_if_idle(merge, idle) ||
           (node(merge).device == node(condition_.node).device && is_small({merge}) &&
            is_computed_on_device(node(merge).attributes.dtype("T")));
  }

  // A function's argument is a variable that has a value, and its handle gives its shape.
  std::optional<Dims> shape_of_variable(Edge handle) const {
    while (node(handle.node).is_one_of({"Switch", "Identity", "Enter"})) {
      handle = node(handle.node).inputs.at(0);
    }
    const GraphNode& argument = node(handle.node);
    if (argument.op != "_Arg" || !argument.attributes.has("_handle_shapes")) return std::nullopt;
    proto::Message list(argument.attributes.all().at("_handle_shapes").encoded);
    proto::Message shape = list.message(kListField).message(kShapeField);
    if (shape.integer(3)) return std::nullopt;  // Of unknown rank, in tensor_shape.proto.
    Dims sizes;
    for (std::string_view axis : shape.all_bytes(2)) {
      sizes.push_back(proto::Message(axis).integer(1));
    }
    return sizes;
  }

  // Whether it is cheap, and cannot fail where its branch is not taken.
  bool can_speculate(int index) const {
    const GraphNode& each = node(index);
    if (each.is_one_of({"NoOp", "Const", "Identity"})) return true;
    if (each.device != node(condition_.node).device) return false;
    if (each.op == "ReadVariableOp") {
      return shape_of_variable(each.inputs[0]) && is_small({index});
    }
    if (updates_variable(each)) {
      DType dtype = each.attributes.dtype("dtype");
      return is_computed_on_device(dtype) && is_small(each.inputs[1]) &&
             shape_of_variable(each.inputs[0]) == *static_shape(graph_, each.inputs[1]);
    }
    auto fits = [](Port port) { return is_computed_on_device(port.dtype); };
    auto is_known = [&](Edge input) { return input.is_control() || is_small(input); };
    bool is_total = find_formula(each.op) >= 0 || each.is_one_of({"Add", "Cast", "SelectV2"});
    return is_total && !each.op.starts_with("Floor") && is_small({index}) &&
           std::ranges::all_of(each.inputs, is_known) &&
           std::ranges::all_of(input_ports(each), fits) &&
           std::ranges::all_of(output_ports(each), fits);
  }

  Graph& graph_;
  const Edge condition_;
  std::vector<int> members_;  // Producers first.
  std::set<int> switches_;
  std::map<int, bool> sides_;
};

}  // namespace

void convert_small_conditionals(Graph& graph) {
  // A session may feed or fetch the value of any node, where a function gives only its results.
  if (!std::ranges::count(graph.nodes, "_Arg", &GraphNode::op)) return;
  HostMemory host;
  std::vector<int> order = graph.sorted();
  std::set<Edge> tried;
  // Inner ones first, as their Switch nodes come later.
  for (int index : order | std::views::reverse) {
    if (graph.nodes[index].op != "Switch") continue;
    Edge condition = graph.nodes[index].inputs.at(1);
    const GraphNode& source = graph.nodes[condition.node];
    // An argument was most likely uploaded, and is then known without a wait.
    bool is_computed = source.is_on_gpu() && !source.is_one_of({"Switch", "_Arg"});
    if (!tried.insert(condition).second || !is_computed) continue;
    std::vector<Port> outputs = output_ports(source);
    const Dims* shape = static_shape(graph, condition);
    if (!shape || !shape->empty() || condition.port >= std::ssize(outputs) ||
        host.holds(source, outputs[condition.port])) {
      continue;
    }
    if (Conditional conditional(graph, condition); conditional.find_branches()) {
      conditional.convert();
    }
  }
}

}  // namespace tfdml::rewrites
