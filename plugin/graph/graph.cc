#include "graph/graph.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/error.h"
#include "tf/messages/schema.h"

namespace tfdml {
namespace {

using schema::AttrValue;
using schema::GraphDef;
using schema::MapEntry;
using schema::NodeDef;

GraphNode read_node(const proto::Message& message) {
  GraphNode node{std::string(message.bytes(NodeDef::kName)),
                 std::string(message.bytes(NodeDef::kOp)),
                 std::string(message.bytes(NodeDef::kDevice))};
  for (const proto::Field& field : message.fields()) {
    if (field.number > NodeDef::kAttr) node.annotations += field.encoded;
    if (field.number != NodeDef::kAttr) continue;
    proto::Message entry(field.bytes);
    if (node.op == "Const" && entry.bytes(MapEntry::kKey) == "value") {
      node.value = entry.message(MapEntry::kValue).bytes(AttrValue::kTensor);
    } else {
      node.attributes.set_encoded(entry.bytes(MapEntry::kKey), entry.bytes(MapEntry::kValue));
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
  std::vector<std::vector<std::string_view>> sources;
  for (const proto::Field& field : message.fields()) {
    if (field.number == GraphDef::kNode) {
      proto::Message node(field.bytes);
      names_.insert(nodes.emplace_back(read_node(node)).name);
      sources.push_back(node.all_bytes(NodeDef::kInput));
    } else {
      other_fields_ += field.encoded;
    }
  }
  std::unordered_map<std::string_view, int> indices;
  for (int i = 0; i < size(); ++i) indices[nodes[i].name] = i;
  for (int i = 0; i < size(); ++i) {
    for (std::string_view input : sources[i]) nodes[i].inputs.push_back(read_edge(input, indices));
  }
}

std::string Graph::encode() const {
  std::string bytes;
  for (const GraphNode& node : nodes) {
    if (node.is_removed) continue;
    std::string fields = proto::bytes(NodeDef::kName, node.name) +
                         proto::bytes(NodeDef::kOp, node.op) +
                         proto::bytes(NodeDef::kDevice, node.device);
    std::set<int> awaited;
    for (auto [source, port] : node.inputs) {
      require(!nodes[source].is_removed);
      const std::string& name = nodes[source].name;
      if (port != Edge::kControl) {
        fields += proto::bytes(NodeDef::kInput, port ? name + ":" + std::to_string(port) : name);
      } else if (awaited.insert(source).second) {
        fields += proto::bytes(NodeDef::kInput, "^" + name);
      }
    }
    if (!node.value.empty()) fields += Attributes().set_tensor("value", node.value).encode();
    bytes += proto::bytes(GraphDef::kNode, fields + node.attributes.encode() + node.annotations);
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
  size_t stem = node.name.size();
  for (int number = size(); !names_.insert(node.name).second; ++number) {
    node.name = concat(node.name.substr(0, stem), '_', number);
  }
  nodes.push_back(std::move(node));
  return size() - 1;
}

int Graph::add_constant(int beside, DType dtype, const Dims& shape, std::string_view content) {
  const GraphNode& other = nodes[beside];
  GraphNode node{other.name + "/constant",
                 "Const",
                 other.device,
                 {other.inputs.begin() + other.data_inputs(), other.inputs.end()}};
  node.attributes.set_dtype("dtype", dtype);
  node.value = *added_values_.emplace_back(
      std::make_shared<std::string>(encode_tensor(dtype, shape, content)));
  node.shapes = {shape};
  return add(std::move(node));
}

void Graph::retire(int index, int successor) {
  GraphNode& node = nodes[index];
  bool stays = node.must_run, is_result = node.is_result;
  node = {node.name, "NoOp", node.device};
  node.must_run = stays;
  node.is_result = is_result;
  node.is_removed = !stays;
  if (stays) node.inputs = {{successor, Edge::kControl}};
}

}  // namespace tfdml
