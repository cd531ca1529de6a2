#include "tf/abi/versions.h"

#include <cstdlib>

#include "base/library.h"
#include "tf/abi/c_api.h"
#include "tf/abi/registry.h"
#include "tf/kernel/own_ops.h"

namespace tfdml {
namespace {

int minor_version() {
  std::string version = api::TF_Version();
  return version.starts_with("2.") ? std::atoi(version.c_str() + 2) : 1000;
}

}  // namespace

bool has_other_copy() { return has_gpu_kernel(kFusedOp); }

bool has_variable_api() {
  static const bool has =
      api::TF_AssignVariable.exists() && api::TF_GetInputTensorFromVariable.exists();
  return has;
}

bool shares_its_llvm() {
#ifndef _WIN32
  // llvm::errs(), which every part of LLVM uses. The program's own handle sees what all libraries
  // see.
  constexpr const char* kOfLlvm = "_ZN4llvm4errsEv";
  void* shared = find_symbol(load_system_library(nullptr), kOfLlvm);
  return shared && shared == api::find(kOfLlvm);
#else
  return false;
#endif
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
