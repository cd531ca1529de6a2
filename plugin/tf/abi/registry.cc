#include "tf/abi/registry.h"

#include <algorithm>

#include "tf/abi/handles.h"
#include "tf/messages/attributes.h"
#include "tf/messages/schema.h"

namespace tfdml {
namespace {

using schema::ArgDef;
using schema::KernelDef;
using schema::OpDef;

std::vector<OpDefinition::Argument> read_arguments(const proto::Message& op, uint32_t number) {
  std::vector<OpDefinition::Argument> arguments;
  for (std::string_view bytes : op.all_bytes(number)) {
    proto::Message argument(bytes);
    arguments.push_back({std::string(argument.bytes(ArgDef::kName)),
                         static_cast<DType>(argument.integer(ArgDef::kType)),
                         argument.integer(ArgDef::kIsRef) != 0,
                         std::string(argument.bytes(ArgDef::kTypeAttr)),
                         std::string(argument.bytes(ArgDef::kNumberAttr)),
                         std::string(argument.bytes(ArgDef::kTypeListAttr))});
  }
  return arguments;
}

OpDefinition read_op(const proto::Message& op) {
  OpDefinition result{
      std::string(op.bytes(OpDef::kName)),
      read_arguments(op, OpDef::kInputArg),
      read_arguments(op, OpDef::kOutputArg),
      {},
      op.integer(OpDef::kIsStateful) != 0,
      static_cast<int>(op.message(OpDef::kDeprecation).integer(schema::OpDeprecation::kVersion))};
  for (std::string_view bytes : op.all_bytes(OpDef::kAttr)) {
    proto::Message attribute(bytes);
    result.attributes.push_back({std::string(attribute.bytes(schema::AttrDef::kName)),
                                 std::string(attribute.bytes(schema::AttrDef::kType))});
  }
  return result;
}

RegisteredKernel read_kernel(const proto::Message& kernel) {
  RegisteredKernel result{std::string(kernel.bytes(KernelDef::kOp)),
                          std::string(kernel.bytes(KernelDef::kDeviceType)),
                          {{}}};
  for (std::string_view bytes : kernel.all_bytes(KernelDef::kConstraint)) {
    proto::Message constraint(bytes);
    std::vector<DType> dtypes;
    for (int64_t dtype : constraint.message(schema::AttrConstraint::kAllowedValues)
                             .message(schema::AttrValue::kList)
                             .all_integers(schema::AttrValue::kType)) {
      dtypes.push_back(static_cast<DType>(dtype));
    }
    result.choices = with_each(
        result.choices, std::string(constraint.bytes(schema::AttrConstraint::kName)), dtypes);
  }
  for (std::string_view name : kernel.all_bytes(KernelDef::kHostMemoryArg))
    result.on_host.emplace_back(name);
  result.priority = kernel.integer(KernelDef::kPriority);
  return result;
}

std::string_view given_op_list;

}  // namespace

void define_ops_without_tensorflow(std::string_view op_list) {
  given_op_list = op_list;
  op_definitions();
}

const std::map<std::string, OpDefinition, std::less<>>& op_definitions() {
  static const auto& definitions = *[] {
    Buffer list(given_op_list.empty() ? api::TF_GetAllOpList() : nullptr);
    proto::Message ops(list ? bytes_of(*list) : given_op_list);
    auto* result = new std::map<std::string, OpDefinition, std::less<>>;
    for (std::string_view bytes : ops.all_bytes(schema::OpList::kOp)) {
      OpDefinition op = read_op(proto::Message(bytes));
      (*result)[op.name] = op;
    }
    return result;
  }();
  return definitions;
}

std::vector<TypeChoice> with_each(const std::vector<TypeChoice>& choices,
                                  const std::string& attribute, const std::vector<DType>& dtypes) {
  std::vector<TypeChoice> result;
  for (const TypeChoice& choice : choices) {
    if (choice.contains(attribute)) {
      result.push_back(choice);
      continue;
    }
    for (DType dtype : dtypes) result.emplace_back(choice)[attribute] = dtype;
  }
  return result;
}

bool overlap(const TypeChoice& a, const TypeChoice& b) {
  return std::ranges::all_of(a, [&](const auto& entry) {
    auto other = b.find(entry.first);
    return other == b.end() || other->second == entry.second;
  });
}

std::vector<RegisteredKernel> registered_kernels(const char* op, std::string_view label) {
  Buffer list(op ? call(api::TF_GetRegisteredKernelsForOp, op)
                 : call(api::TF_GetAllRegisteredKernels));
  std::vector<RegisteredKernel> kernels;
  for (std::string_view bytes :
       proto::Message(bytes_of(*list)).all_bytes(schema::KernelList::kKernel)) {
    proto::Message kernel(bytes);
    if (kernel.bytes(KernelDef::kLabel) == label) kernels.push_back(read_kernel(kernel));
  }
  return kernels;
}

bool has_gpu_kernel(const char* op) {
  return std::ranges::count(registered_kernels(op), "GPU", &RegisteredKernel::device) > 0;
}

}  // namespace tfdml
