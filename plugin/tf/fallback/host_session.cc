#include "tf/fallback/host_session.h"

#include "tf/messages/config.h"

struct TF_Graph;
struct TF_ImportGraphDefOptions;
struct TF_Operation;
struct TF_Session;
struct TF_SessionOptions;

struct TF_Output {
  TF_Operation* operation;
  int index;
};

namespace tfdml::api {
TFDML_IMPORT(TF_NewGraph, TF_Graph*());
TFDML_IMPORT(TF_DeleteGraph, void(TF_Graph*));
TFDML_IMPORT(TF_NewImportGraphDefOptions, TF_ImportGraphDefOptions*());
TFDML_IMPORT(TF_DeleteImportGraphDefOptions, void(TF_ImportGraphDefOptions*));
TFDML_IMPORT(TF_GraphImportGraphDef,
             void(TF_Graph*, const TF_Buffer*, const TF_ImportGraphDefOptions*, TF_Status*));
TFDML_IMPORT(TF_GraphOperationByName, TF_Operation*(TF_Graph*, Text));
TFDML_IMPORT(TF_NewSessionOptions, TF_SessionOptions*());
TFDML_IMPORT(TF_DeleteSessionOptions, void(TF_SessionOptions*));
TFDML_IMPORT(TF_SetConfig, void(TF_SessionOptions*, const void*, size_t, TF_Status*));
TFDML_IMPORT(TF_NewSession, TF_Session*(TF_Graph*, const TF_SessionOptions*, TF_Status*));
TFDML_IMPORT(TF_DeleteSession, void(TF_Session*, TF_Status*));
TFDML_IMPORT(TF_SessionRun, void(TF_Session*, const TF_Buffer*, const TF_Output*, TF_Tensor* const*,
                                 int, const TF_Output*, TF_Tensor**, int,
                                 const TF_Operation* const*, int, TF_Buffer*, TF_Status*));
}  // namespace tfdml::api

namespace tfdml {
namespace {

constexpr const char* kNodeName = "op";

void delete_session(TF_Session* session) {
  api::TF_DeleteSession(session, Status(api::TF_NewStatus()).get());
}

std::string input_name(size_t index) { return concat("input", index); }

std::string graph_of_one_op(const OpDefinition& op, const Attributes& attributes,
                            const std::vector<Tensor>& inputs) {
  using schema::GraphDef;
  using schema::NodeDef;
  auto node = [](const std::string& name, const std::string& type, const std::string& rest) {
    return proto::bytes(GraphDef::kNode, proto::bytes(NodeDef::kName, name) +
                                             proto::bytes(NodeDef::kOp, type) + rest);
  };
  std::string graph = proto::bytes(
      GraphDef::kVersions, proto::integer(schema::VersionDef::kProducer, op.removed_in - 1));
  std::string edges;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Attributes any;
    any.set_dtype("dtype", api::TF_TensorType(inputs[i].get())).set_shape("shape", std::nullopt);
    graph += node(input_name(i), "PlaceholderV2", any.encode());
    edges += proto::bytes(NodeDef::kInput, input_name(i));
  }
  return graph + node(kNodeName, op.name, edges + attributes.encode());
}

}  // namespace

std::vector<HostValue> run_host_op_of_any_age(const OpDefinition& op, const Attributes& attributes,
                                              std::span<const HostValue> inputs, int output_count) {
  if (op.removed_in == 0) return run_host_op(op.name, attributes, inputs, output_count);
  std::vector<Tensor> tensors;
  for (const HostValue& input : inputs) tensors.push_back(tensor_of(input));

  std::string encoded = graph_of_one_op(op, attributes, tensors);
  TF_Buffer buffer{encoded.data(), encoded.size(), nullptr};
  Owned<TF_Graph, api::TF_DeleteGraph> graph(api::TF_NewGraph());
  Owned<TF_ImportGraphDefOptions, api::TF_DeleteImportGraphDefOptions> as_it_is(
      api::TF_NewImportGraphDefOptions());
  call(api::TF_GraphImportGraphDef, graph.get(), &buffer, as_it_is.get());

  // With no pool of threads between ops, as this thread may be the last of the program's.
  std::string config = config::without_gpus() + config::ops_on_the_callers_thread();
  Owned<TF_SessionOptions, api::TF_DeleteSessionOptions> options(api::TF_NewSessionOptions());
  call(api::TF_SetConfig, options.get(), config.data(), config.size());
  Owned<TF_Session, delete_session> session(call(api::TF_NewSession, graph.get(), options.get()));

  std::vector<TF_Output> feeds, fetches;
  std::vector<TF_Tensor*> fed, fetched(output_count);
  for (size_t i = 0; i < tensors.size(); ++i) {
    feeds.push_back({api::TF_GraphOperationByName(graph.get(), input_name(i).c_str()), 0});
    fed.push_back(tensors[i].get());
  }
  for (int i = 0; i < output_count; ++i) {
    fetches.push_back({api::TF_GraphOperationByName(graph.get(), kNodeName), i});
  }
  call(api::TF_SessionRun, session.get(), nullptr, feeds.data(), fed.data(),
       static_cast<int>(fed.size()), fetches.data(), fetched.data(), output_count, nullptr, 0,
       nullptr);
  std::vector<HostValue> outputs;
  for (TF_Tensor* tensor : fetched) outputs.push_back(to_host_value(Tensor(tensor).get()));
  return outputs;
}

}  // namespace tfdml
