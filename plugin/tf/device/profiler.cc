// Gives TensorFlow's profiler a track for each device.
#include <cstring>

#include "runtime/commands/trace.h"
#include "runtime/platform.h"
#include "tf/abi/device_abi.h"
#include "tf/abi/handles.h"
#include "tf/device/plugin.h"
#include "tf/device/xspace.h"

namespace tfdml {
namespace {

struct Profiler {
  abi::Header header;
  const char* device_type;
};

struct ProfilerFunctions {
  abi::Header header;
  void (*start)(const Profiler*, TF_Status*);
  void (*stop)(const Profiler*, TF_Status*);
  void (*collect)(const Profiler*, uint8_t* buffer, size_t* bytes, TF_Status*);
};

// TensorFlow runs one profiler session at a time.
std::string& profile = *new std::string;

void finish_work() {
  for (Device* device : Platform::get().open_devices()) {
    try {
      device->commands.synchronize();
    } catch (const DeviceLost&) {
      // What it did before is still worth seeing.
    }
  }
}

void start(const Profiler*, TF_Status* status) {
  report_to(status, [] {
    finish_work();
    trace::start();
  });
}

void stop(const Profiler*, TF_Status* status) {
  report_to(status, finish_work);
  report_to(status, [] { profile = to_xspace(trace::stop()); });
}

// Asked first for the size, with no buffer.
void collect(const Profiler*, uint8_t* buffer, size_t* bytes, TF_Status*) {
  bool fits = buffer && *bytes >= profile.size();
  *bytes = profile.size();
  if (!fits) return;
  std::memcpy(buffer, profile.data(), profile.size());
  std::string().swap(profile);
}

}  // namespace

struct ProfilerRegistration {
  abi::Header header;
  abi::Version version;
  void* profiler;
  void* functions;
  void (*destroy_profiler)(void*);
  void (*destroy_functions)(void*);
};

TFDML_EXPORT void TF_InitProfiler(ProfilerRegistration* registration, TF_Status*) {
  *static_cast<Profiler*>(registration->profiler) = {{sizeof(Profiler), nullptr},
                                                     plugin_state().device_type()};
  auto& functions = *static_cast<ProfilerFunctions*>(registration->functions);
  functions = {{sizeof functions, nullptr}, start, stop, collect};
  if (!plugin_state().is_registering()) {
    functions.start = functions.stop = abi::kDoNothing;
    functions.collect = [](const Profiler*, uint8_t*, size_t* bytes, TF_Status*) { *bytes = 0; };
  }
  registration->destroy_profiler = registration->destroy_functions = abi::kDoNothing;
}

}  // namespace tfdml
