#include "tf/kernel/node.h"

#include <algorithm>

#include "tf/abi/handles.h"
#include "tf/kernel/deferred_checks.h"
#include "tf/kernel/typed_attributes.h"
#include "tf/messages/schema.h"

namespace tfdml {
namespace {

// TensorFlow runs an eager op as a node named after the op, fed by nodes named after its arguments.
bool is_eager_input(const OpDefinition& op, std::string_view input) {
  auto letters = [](std::string_view text) {
    std::string result;
    for (char each : text) {
      if (each != '_') result += static_cast<char>(each | 0x20);  // It doubles underscores.
    }
    return result;
  };
  return input == "dummy_input" || std::ranges::any_of(op.inputs, [&](const auto& argument) {
           return letters(input).starts_with(letters(argument.name));
         });
}

}  // namespace

Node::Node(const OpDefinition& op, Kernel code, TF_OpKernelConstruction* construction)
    : definition(op), kernel(code) {
  TF_StringView own_name = api::TF_OpKernelConstruction_GetName(construction);
  name.assign(own_name.data, own_name.length);
  is_eager = name == op.name;
  if (!api::TF_OpKernelConstruction_GetNodeDef.exists()) {
    attributes = read_typed_attributes(op, construction);
    return;
  }
  Buffer buffer(call(api::TF_OpKernelConstruction_GetNodeDef, construction));
  proto::Message node(bytes_of(*buffer));
  for (std::string_view input : node.all_bytes(schema::NodeDef::kInput))
    is_eager &= is_eager_input(op, input);
  attributes = Attributes::decode(bytes_of(*buffer));
  defers_check = attributes.flag(kDefersCheck);
  attributes.erase_private();
}

}  // namespace tfdml
