// What the TensorFlow that loaded the plugin can do.
#pragma once

#include <string>

namespace tfdml {

// Why the plugin cannot work in it, and the cure. Empty if it can.
std::string host_problem();

// Older versions abort when a copy to or from the device fails.
bool survives_failed_copies();

}  // namespace tfdml
