// Which adapters become GPUs, and in what order.
#pragma once

#include <string>
#include <vector>

#include "hal/device.h"

namespace tfdml {

// DML_VISIBLE_DEVICES or, where that is unset or empty, CUDA_VISIBLE_DEVICES.
struct Visibility {
  static constexpr const char* kOwnVariable = "DML_VISIBLE_DEVICES";

  std::string variable;  // Empty if neither is set.
  std::string value;

  // As the environment is now.
  static Visibility read();
  // Whether that is so whichever adapters there are.
  bool hides_all() const { return !variable.empty() && (value.empty() || value.starts_with('-')); }
  std::string assignment() const { return variable + "=" + value; }
  bool operator==(const Visibility&) const = default;
};

struct ListedAdapter : hal::Adapter {
  int index = -1;      // What DML_VISIBLE_DEVICES calls it.
  int device = -1;     // The n of GPU:n.
  std::string hidden;  // Why it is no GPU.
};

// `adapters` are fastest first.
std::vector<ListedAdapter> list_adapters(const std::vector<hal::Adapter>& adapters,
                                         const Visibility& visible, bool allow_software);

}  // namespace tfdml
