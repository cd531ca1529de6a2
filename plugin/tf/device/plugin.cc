// The entry points through which TensorFlow learns of the device and its kernels.
#include "tf/device/plugin.h"

#include <cstdlib>

#include "base/log.h"
#include "primitives/sixteen_bit_trial.h"
#include "runtime/platform.h"
#include "runtime/settings.h"
#include "runtime/unopened.h"
#include "tf/abi/handles.h"
#include "tf/abi/versions.h"
#include "tf/device/cuda_build.h"
#include "tf/device/determinism.h"
#include "tf/device/executor.h"
#include "tf/fallback/fallback.h"
#include "tf/fallback/host_ops.h"
#include "tf/kernel/kernels.h"
#include "tf/kernel/own_ops.h"
#include "tf/kernel/shape_kernels.h"
#include "tf/kernel/variants.h"
#include "tf/layouts/checks.h"
#include "tf/layouts/cuda_probe.h"

namespace tfdml {
namespace {

using abi::PlatformInfo;

PluginState& state = *new PluginState;

void explain_absence() { warn_once("no GPU, so TensorFlow runs on the CPU: " + state.problem()); }

void refuse(const std::string& problem) {
  state.is_accepted = false;
  state.refusal = problem;
  explain_absence();
}

void leave_to_cuda(const std::string& remark) {
  state.left_to_cuda = true;
  state.refusal = "CUDA works here, so the GPU is left to TensorFlow's own kernels" + remark;
  warn_once(state.refusal);
}

// Throws if this TensorFlow will have none that it can use.
void prepare_devices(const Visibility& visible) {
  if (!has_variable_api()) layouts::check_release_without_variable_api();
  if (shares_its_llvm()) {
    throw Error(ErrorCode::kFailedPrecondition,
                "TensorFlow was loaded with RTLD_GLOBAL, and its LLVM would crash a graphics "
                "driver. Import tensorflow_directml before tensorflow");
  }
  Platform& platform = Platform::get();
  bool may_be_shown_later = visible.variable != Visibility::kOwnVariable &&
                            (visible.hides_all() || platform.has_usable_adapter());
  if (platform.device_count() == 0 && !may_be_shown_later) {
    throw Error(ErrorCode::kFailedPrecondition, platform.problem());
  }
  if (layouts::is_built_for_cuda()) remove_cuda_kernels();
  state.is_accepted = true;
}

void find_devices() {
  Visibility visible = Visibility::read();
  bool is_asked_for = visible.variable == Visibility::kOwnVariable;
  auto cuda_works = [] { return layouts::is_built_for_cuda() && layouts::cuda_works(); };
  try {
    if (has_other_copy()) {
      state.refusal =
          "a second copy of the plugin's library was loaded, and is ignored. Keep only the one "
          "that was installed in site-packages/tensorflow-plugins";
      return warn_once(state.refusal);
    }
    if (has_gpu_kernel("MatMul") && !layouts::is_built_for_cuda()) {
      state.refusal =
          "the plugin is not used, as this TensorFlow has GPU kernels of its own or of another "
          "plugin. `tensorflow-directml doctor` gives the cure";
      return warn_once(state.refusal);
    }
    if (!is_asked_for && cuda_works()) {
      return leave_to_cuda(". Set DML_VISIBLE_DEVICES=0 to use the plugin instead");
    }
    try {
      prepare_devices(visible);
    } catch (const Error& error) {
      if (!is_asked_for || !cuda_works()) throw;
      leave_to_cuda(concat(", as ", error.what()));
    }
  } catch (const std::exception& error) {
    refuse(error.what());
  }
}

// In case Python does not call tfdml_close(). By this point Windows has ended the driver's threads,
// so there it would wait for ever.
void stop_at_exit() {
#ifndef _WIN32
  std::atexit(Platform::stop);
#endif
}

// TensorFlow aborts if a device that it has counted cannot be made.
Device& open_or_stand_in(int ordinal) {
  hal::Adapter adapter = Platform::get().adapter(ordinal);
  try {
    Device& device = Platform::get().device(ordinal);
    static std::once_flag tried[kMaxDevices];
    if (device.features().doubts_sixteen_bit) {
      std::call_once(tried[ordinal], [&] { try_sixteen_bit_types(device); });
    }
    return device;
  } catch (const std::exception& error) {
    return *unopened_device(ordinal, adapter, error.what()).release();
  }
}

void create_device(const PlatformInfo*, abi::DeviceRequest* request, TF_Status* status) {
  report_to(status, [&] {
    Device& device = open_or_stand_in(request->ordinal);
    stop_at_exit();
    const hal::Adapter& adapter = device.adapter();
    // TensorFlow's start-up line says "0 MB" of any allocator but its own, and then gives this.
    uint64_t budget = device.memory.info().budget;
    auto& name = *new std::string(concat(adapter.name, " with ", budget >> 20, " MB"));
    *request->device = {{sizeof(abi::DeviceInfo), nullptr},
                        request->ordinal,
                        &device,
                        name.c_str(),
                        adapter.driver.c_str(),
                        ""};
  });
}

abi::PlatformFunctions make_functions() {
  abi::PlatformFunctions functions{};
  functions.header.size = sizeof functions;
  functions.device_count = [](const PlatformInfo* platform, int* count, TF_Status*) {
    *count = 0;
    if (platform->device_type != std::string_view("GPU") || !state.is_accepted) return;
    Platform::get().settle();
    if ((*count = state.devices()) == 0) explain_absence();
  };
  functions.create_device = create_device;
  functions.create_device_functions = [](const PlatformInfo*, auto* request, TF_Status*) {
    *request->result = {{sizeof(abi::DeviceFunctions), nullptr}, nullptr, nullptr, nullptr};
  };
  functions.create_executor = [](const PlatformInfo*, auto* request, TF_Status*) {
    *request->result = make_executor();
  };
  functions.create_timer_functions = [](const PlatformInfo*, auto* timer, TF_Status*) {
    *timer = {{sizeof *timer, nullptr}, [](void*) { return uint64_t{0}; }};
  };
  functions.destroy_device = abi::kDoNothing;
  functions.destroy_device_functions = abi::kDoNothing;
  functions.destroy_executor = abi::kDoNothing;
  functions.destroy_timer_functions = abi::kDoNothing;
  return functions;
}

}  // namespace

const PluginState& plugin_state() { return state; }

int PluginState::devices() const { return is_accepted ? Platform::get().device_count() : 0; }

std::string PluginState::problem() const {
  return is_accepted || loads == 0 ? Platform::get().problem() : refusal;
}

// TensorFlow aborts on a name that it has seen before, or that has a digit in it.
const char* PluginState::device_type() const {
  if (is_registering()) return "GPU";
  // Its address tells this name from those of other loads and other copies.
  auto* name = new std::string("DML_UNUSED_");
  for (auto rest = reinterpret_cast<uintptr_t>(name); rest; rest /= 26) {
    *name += static_cast<char>('A' + rest % 26);
  }
  return name->c_str();
}

TFDML_EXPORT void SE_InitPlugin(abi::PlatformRegistration* registration, TF_Status*) {
  if (++state.loads == 1) find_devices();
  const char* type = state.device_type();
  PlatformInfo& platform = *registration->platform;
  platform.header.size = offsetof(PlatformInfo, forces_memory_growth) + 1;
  platform.name = state.is_registering() ? "DML" : type;
  platform.device_type = type;
  platform.uses_bfc_allocator = false;
  *registration->functions = make_functions();
  registration->destroy_platform = abi::kDoNothing;
  registration->destroy_functions = abi::kDoNothing;
}

TFDML_EXPORT void tfdml_close() { Platform::close(); }

// For compat/for_tensorflow/layout_check.py. TensorFlow counts the devices afresh for each context.
TFDML_EXPORT bool tfdml_check_samples(int intra_op_threads) {
  try {
    set_host_threads(intra_op_threads);
    if (!has_variable_api()) layouts::require_checked_samples();
  } catch (const std::exception& error) {
    refuse(error.what());
  }
  return state.is_accepted;
}

// For `ops` and `check`, which read the registry in a process that has no GPU.
TFDML_EXPORT bool tfdml_is_cuda_kernel(const char* op, const char* device) {
  static const bool is_cuda_build = layouts::is_built_for_cuda();
  return is_cuda_build && is_only_in_cuda_build(op, device);
}

TFDML_EXPORT void TF_InitKernel() {
  if (!state.is_registering()) return;
  try {
    follow_op_determinism();
    define_own_ops();
    register_kernel_table();
    register_shape_kernels();
    register_fallbacks();
    register_variant_receiver();
  } catch (const std::exception& error) {
    refuse(concat("its kernels could not be registered: ", error.what()));
  }
}

}  // namespace tfdml
