#include "tf/device/cuda_build.h"

#include <algorithm>

#include "tf/layouts/kernel_registry.h"

namespace tfdml {
namespace {

// The ops that have GPU kernels in the CPU build too, by the start of their names. Those kernels
// only hand tensors on, or work on the host. tests/cuda/test_registry.py looks at all that remain.
constexpr std::string_view kInBothBuilds[] = {"AnonymousIterator",
                                              "BatchFunction",
                                              "CheckPinned",
                                              "CollectiveAllToAllV3",
                                              "CollectiveInitializeCommunicator",
                                              "CollectiveReduceV3",
                                              "DebugGradientIdentity",
                                              "DeleteIterator",
                                              "DeserializeSparse",
                                              "DummyIterationCounter",
                                              "Enter",
                                              "Exit",
                                              "Fact",
                                              "GetOptions",
                                              "IsTensorFloat32Enabled",
                                              "Iterator",
                                              "MakeIterator",
                                              "NextIteration",
                                              "Optional",
                                              "PlaceholderWithDefault",
                                              "PreventGradient",
                                              "RaggedTensorFromVariant",
                                              "RefEnter",
                                              "RefExit",
                                              "RefIdentity",
                                              "RefMerge",
                                              "RefNextIteration",
                                              "RefSwitch",
                                              "Reshape",
                                              "StopGradient",
                                              "Switch",
                                              "TensorArrayClose",
                                              "TensorArrayGrad",
                                              "TensorArraySize",
                                              "Xla",
                                              "_EagerConst",
                                              "_ScopedAllocator",
                                              "_SwitchN",
                                              "_Xla"};
// Other ops' names start with these.
constexpr std::string_view kExactlyInBothBuilds[] = {"CollectiveGather", "CollectiveReduce",
                                                     "Identity", "Merge"};

}  // namespace

bool is_only_in_cuda_build(std::string_view op, std::string_view device) {
  // It has these for int32 on any device, and some write to a variable from the host.
  if (device == "DEFAULT") {
    return op == "Sum" || op.starts_with("TensorScatter") || op.find("ScatterNd") != op.npos;
  }
  return device == "GPU" && op.find("Dataset") == op.npos &&
         !std::ranges::count(kExactlyInBothBuilds, op) &&
         std::ranges::none_of(kInBothBuilds, [&](auto start) { return op.starts_with(start); });
}

void remove_cuda_kernels() { layouts::remove_kernels(is_only_in_cuda_build); }

}  // namespace tfdml
