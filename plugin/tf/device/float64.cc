#include "tf/device/float64.h"

#include "runtime/platform.h"
#include "runtime/settings.h"

namespace tfdml {

bool float64_belongs_on_cpu() {
  // Kernels are registered once, so the answer must not change.
  static const bool belongs = [] {
    Platform& platform = Platform::get();
    return platform.device_count() > 0 &&
           !settings().features.load().applied_to(platform.adapter(0).features).float64;
  }();
  return belongs;
}

}  // namespace tfdml
