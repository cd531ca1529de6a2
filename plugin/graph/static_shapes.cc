#include "graph/static_shapes.h"

#include "tf/abi/handles.h"
#include "tf/messages/schema.h"

namespace tfdml::api {
TFDML_IMPORT(TF_NewBuffer, TF_Buffer*());
TFDML_IMPORT(TF_NewGraphProperties, void*(const void*));
TFDML_IMPORT(TF_DeleteGraphProperties, void(void*));
TFDML_IMPORT(TF_InferStatically, void(void*, bool, bool, bool, bool, TF_Status*));
TFDML_IMPORT(TF_GetOutputPropertiesListSize, void(void*, Text, int*, TF_Status*));
TFDML_IMPORT(TF_GetOutputPropertiesList, void(void*, Text, TF_Buffer**, int, TF_Status*));
}  // namespace tfdml::api

namespace tfdml {
namespace {

PartialShape shape_in(const TF_Buffer& properties) {
  using schema::TensorProperties;
  proto::Message message(bytes_of(properties));
  // A scalar has a dtype, and no shape at all.
  if (!message.has(TensorProperties::kDtype)) return std::nullopt;
  return decode_shape(message.bytes(TensorProperties::kShape));
}

}  // namespace

void infer_shapes(Graph& graph, const void* item) {
  if (!api::TF_NewGraphProperties.exists() || !api::TF_InferStatically.exists()) return;
  Owned<void, api::TF_DeleteGraphProperties> properties(api::TF_NewGraphProperties(item));
  Status status(api::TF_NewStatus());
  api::TF_InferStatically(properties.get(), false, false, false, false, status.get());
  // The ops will say what is wrong when they run.
  if (api::TF_GetCode(status.get())) return;
  for (GraphNode& node : graph.nodes) {
    int count = 0;
    call(api::TF_GetOutputPropertiesListSize, properties.get(), node.name.c_str(), &count);
    std::vector<Buffer> outputs;
    std::vector<TF_Buffer*> pointers;
    while (count-- > 0) pointers.push_back(outputs.emplace_back(api::TF_NewBuffer()).get());
    call(api::TF_GetOutputPropertiesList, properties.get(), node.name.c_str(), pointers.data(),
         static_cast<int>(pointers.size()));
    for (const Buffer& output : outputs) node.shapes.push_back(shape_in(*output));
  }
}

const Dims* static_shape(const Graph& graph, Edge edge) {
  const auto& shapes = graph.nodes[edge.node].shapes;
  bool is_known = !edge.is_control() && edge.port < std::ssize(shapes) && shapes[edge.port];
  return is_known ? &*shapes[edge.port] : nullptr;
}

bool has_at_most(const Graph& graph, Edge edge, int64_t elements) {
  const Dims* shape = static_shape(graph, edge);
  if (!shape) return false;
  double count = 1;  // Which cannot overflow.
  for (int64_t size : *shape) {
    if (size < 0) return false;
    count *= static_cast<double>(size);
  }
  return count <= static_cast<double>(elements);
}

}  // namespace tfdml
