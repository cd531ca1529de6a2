// One use of an op, in a graph or eagerly.
#pragma once

#include <any>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tf/abi/c_api.h"
#include "tf/abi/registry.h"
#include "tf/kernel/op_traits.h"
#include "tf/messages/attributes.h"

namespace tfdml {

class Context;
struct KernelPlan;  // tf/kernel/replay.cc
using Kernel = void (*)(Context&);

class Node {
 public:
  Node(const OpDefinition& op, Kernel code, TF_OpKernelConstruction* construction);
  // One that TensorFlow does not know of.
  Node(const OpDefinition& op, Kernel code, Attributes given)
      : definition(op), kernel(code), name(op.name), attributes(std::move(given)) {}

  const OpDefinition& definition;
  const Kernel kernel;  // Null where only the host fallback runs.
  std::string name;
  Attributes attributes;
  bool is_eager = false;
  bool defers_check = false;  // See tf/kernel/deferred_checks.h.
  const BoundsRule bounds = traits_of(definition.name).bounds;
  struct {
    std::mutex mutex;
    std::vector<std::shared_ptr<const KernelPlan>> newest_first;
  } plans;

  // What a kernel keeps from one call to the next, made by the first. Calls may be concurrent.
  template <class Make>
  auto& state(Make make) {
    std::call_once(state_once_, [&] { state_ = make(); });
    return *std::any_cast<decltype(make())>(&state_);
  }

 private:
  std::once_flag state_once_;
  std::any state_;
};

}  // namespace tfdml
