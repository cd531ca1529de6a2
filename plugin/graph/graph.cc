#include "graph/graph.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/error.h"
#include "tf/messages/proto.h"

namespace tfdml {
namespace {

// Of graph.proto and node_def.proto.
constexpr uint32_t kNodeField = 1;
enum NodeField : uint32_t { kName = 1, kOp, kInput, kDevice, kAttribute };

GraphNode read_node(std::string_view bytes) {
  proto::Message message(bytes);
  GraphNode node{std::string(message.bytes(kName)), std::string(message.bytes(kOp)),
                 std::string(message.bytes(kDevice))};
  node.original = bytes;
  for (std::string_view each : message.all_bytes(kAttribute)) {
    proto::Message entry(each);
    if (node.op == "Const" && entry.bytes(1) == "value") {
      node.value = entry.message(2).bytes(kTensorField);
    } else {
      node.attributes.set(entry.bytes(1), entry.bytes(2));
    }
  }
  return node;
}

Edge read_edge(std::string_view text, const std::unordered_map<std::string_view, int>& indices) {
  int port = 0;
  if (text.starts_with('^')) {
    port = Edge::kControl;
    text.remove_prefix(1);
  } else if (size_t colon = text.rfind(':'); colon != text.npos) {
    std::from_chars(text.data() + colon + 1, text.data() + text.size(), port);
    text = text.substr(0, colon);
  }
  auto found = indices.find(text);
  require(found != indices.end());
  return {found->second, port};
}

}  // namespace

int GraphNode::data_inputs() const {
  return static_cast<int>(std::ranges::find_if(inputs, &Edge::is_control) - inputs.begin());
}

Graph::Graph(std::string_view bytes) {
  proto::Message message(bytes);
  for (const proto::Field& field : message.fields()) {
    if (field.number == kNodeField) {
      names_.insert(nodes.emplace_back(read_node(field.bytes)).name);
    } else {
      other_fields_ += field.encoded;
    }
  }
  std::unordered_map<std::string_view, int> indices;
  for (int i = 0; i < size(); ++i) indices[nodes[i].name] = i;
  for (GraphNode& node : nodes) {
    for (std::string_view input : proto::Message(node.original).all_bytes(kInput)) {
      node.inputs.push_back(read_edge(input, indices));
    }
  }
}

std::string Graph::encode() const {
  std::string bytes;
  for (const GraphNode& node : nodes) {
    if (node.is_removed) continue;
    std::string fields = proto::bytes(kDevice, node.device);
    std::set<int> awaited;
    for (auto [source, port] : node.inputs) {
      require(!nodes[source].is_removed);
      const std::string& name = nodes[source].name;
      if (port != Edge::kControl) {
        fields += proto::bytes(kInput, port ? name + ":" + std::to_string(port) : name);
      } else if (awaited.insert(source).second) {
        fields += proto::bytes(kInput, "^" + name);
      }
    }
    if (node.original.empty()) {
      fields += proto::bytes(kName, node.name) + proto::bytes(kOp, node.op);
      for (const auto& [name, value] : node.attributes.all()) {
        fields += proto::bytes(kAttribute, proto::bytes(1, name) + proto::bytes(2, value.encoded));
      }
    }
    proto::Message original(node.original);
    for (const proto::Field& field : original.fields()) {
      if (field.number != kInput && field.number != kDevice) fields += field.encoded;
    }
    bytes += proto::bytes(kNodeField, fields);
  }
  return bytes + other_fields_;
}

std::vector<std::vector<int>> Graph::users() const {
  std::vector<std::vector<int>> result(nodes.size());
  for (int i = 0; i < size(); ++i) {
    for (Edge input : nodes[i].inputs) result[input.node].push_back(i);
  }
  return result;
}

std::vector<int> Graph::sorted() const {
  std::vector<int> order;
  std::vector<int64_t> waiting(nodes.size());
  for (int i = 0; i < size(); ++i) {
    waiting[i] = std::ranges::count_if(nodes[i].inputs, [&](Edge e) { return !is_back_edge(e); });
    if (waiting[i] == 0) order.push_back(i);
  }
  std::vector<std::vector<int>> outputs = users();
  for (size_t next = 0; next < order.size(); ++next) {
    if (is_back_edge({order[next]})) continue;
    for (int user : outputs[order[next]]) {
      if (--waiting[user] == 0) order.push_back(user);
    }
  }
  require(order.size() == nodes.size());
  return order;
}

int Graph::add(GraphNode node) {
  while (!names_.insert(node.name).second) node.name += '_';
  nodes.push_back(std::move(node));
  return size() - 1;
}

void Graph::retire(int index, int successor) {
  GraphNode& node = nodes[index];
  bool stays = node.must_run;
  node = {node.name, "NoOp", node.device};
  node.must_run = stays;
  node.is_removed = !stays;
  if (stays) node.inputs = {{successor, Edge::kControl}};
}

}  // namespace tfdml
