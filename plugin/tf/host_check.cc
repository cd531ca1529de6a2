#include "tf/host_check.h"

#include <algorithm>
#include <cstdlib>

#include "tf/c_api.h"
#include "tf/own_ops.h"
#include "tf/registry.h"

namespace tfdml {
namespace {

int minor_version() {
  std::string version = api::TF_Version();
  return version.starts_with("2.") ? std::atoi(version.c_str() + 2) : 1000;
}

bool has_gpu_kernel(const char* op) {
  return std::ranges::any_of(registered_kernels(op),
                             [](const RegisteredKernel& kernel) { return kernel.device == "GPU"; });
}

}  // namespace

bool has_other_copy() { return has_gpu_kernel(kFusedConvolution); }

std::string host_problem() {
  if (has_gpu_kernel("MatMul")) {
    return "this build of TensorFlow (the CUDA one) has GPU kernels of its own. Replace it: "
           "pip uninstall -y tensorflow && pip install --force-reinstall \"tensorflow-cpu>=2.22\"";
  }
  if (!api::TF_AssignVariable.exists() || !api::TF_GetInputTensorFromVariable.exists()) {
    return concat("TensorFlow ", api::TF_Version(),
                  " lacks the variable API that GPU plugins need. Upgrade it: "
                  "pip install \"tensorflow-cpu>=2.22\"");
  }
  return "";
}

bool survives_failed_copies() {
  static const bool survives = minor_version() >= 17;
  return survives;
}

bool deletes_variant_items() {
  static const bool deletes = minor_version() >= 22;
  return deletes;
}
bool survives_failed_allocations() { return minor_version() >= 22; }
bool copies_between_gpus() { return minor_version() != 17; }
bool adds_nested_variants() { return minor_version() >= 22; }
bool has_long_thread_ids() { return minor_version() >= 19; }

}  // namespace tfdml
