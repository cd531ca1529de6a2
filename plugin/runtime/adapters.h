// Which adapters become GPUs, and in what order.
#pragma once

#include <string>
#include <vector>

#include "hal/device.h"

namespace tfdml {

struct ListedAdapter : hal::Adapter {
  int index = -1;      // What DML_VISIBLE_DEVICES calls it.
  int device = -1;     // The n of GPU:n.
  std::string hidden;  // Why it is no GPU.
};

// `adapters` are fastest first. `visible` is the value of DML_VISIBLE_DEVICES.
std::vector<ListedAdapter> list_adapters(const std::vector<hal::Adapter>& adapters,
                                         const std::string& visible, bool allow_software);

}  // namespace tfdml
