#include "tf/abi/registry.h"

#include <algorithm>

#include "tf/abi/handles.h"
#include "tf/messages/proto.h"

// The field numbers are those of op_def.proto and kernel_def.proto.
namespace tfdml {
namespace {

std::vector<OpDefinition::Argument> read_arguments(const proto::Message& op, uint32_t number) {
  std::vector<OpDefinition::Argument> arguments;
  for (std::string_view bytes : op.all_bytes(number)) {
    proto::Message argument(bytes);
    arguments.push_back({std::string(argument.bytes(1)), static_cast<DType>(argument.integer(3)),
                         argument.integer(16) != 0, std::string(argument.bytes(4)),
                         std::string(argument.bytes(5)), std::string(argument.bytes(6))});
  }
  return arguments;
}

OpDefinition read_op(const proto::Message& op) {
  OpDefinition result{std::string(op.bytes(1)), read_arguments(op, 2),
                      read_arguments(op, 3),    {},
                      op.integer(17) != 0,      static_cast<int>(op.message(8).integer(1))};
  for (std::string_view bytes : op.all_bytes(4)) {
    proto::Message attribute(bytes);
    result.attributes.push_back({std::string(attribute.bytes(1)), std::string(attribute.bytes(2))});
  }
  return result;
}

RegisteredKernel read_kernel(const proto::Message& kernel) {
  RegisteredKernel result{std::string(kernel.bytes(1)), std::string(kernel.bytes(2)), {{}}};
  for (std::string_view bytes : kernel.all_bytes(3)) {
    proto::Message constraint(bytes);
    std::vector<DType> dtypes;
    for (int64_t dtype : constraint.message(2).message(1).all_integers(6)) {
      dtypes.push_back(static_cast<DType>(dtype));
    }
    result.choices = with_each(result.choices, std::string(constraint.bytes(1)), dtypes);
  }
  for (std::string_view name : kernel.all_bytes(4)) result.on_host.emplace_back(name);
  result.priority = kernel.integer(6);
  return result;
}

}  // namespace

const std::map<std::string, OpDefinition, std::less<>>& op_definitions() {
  static const auto& definitions = *[] {
    Buffer list(api::TF_GetAllOpList());
    auto* result = new std::map<std::string, OpDefinition, std::less<>>;
    for (std::string_view bytes : proto::Message(bytes_of(*list)).all_bytes(1)) {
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
  for (std::string_view bytes : proto::Message(bytes_of(*list)).all_bytes(1)) {
    proto::Message kernel(bytes);
    if (kernel.bytes(5) == label) kernels.push_back(read_kernel(kernel));
  }
  return kernels;
}

bool has_gpu_kernel(const char* op) {
  return std::ranges::count(registered_kernels(op), "GPU", &RegisteredKernel::device) > 0;
}

}  // namespace tfdml
